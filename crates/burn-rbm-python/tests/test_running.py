"""Threads, forks, signals and progress."""

import _thread
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import burn_rbm
from burn_rbm import RBM, BernoulliRBM, DBNClassifier

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")

ENDLESS = 10**9


def thread_names(X):
    BernoulliRBM(500, n_iter=1).fit(X)
    return {path.read_text().strip() for path in Path("/proc/self/task").glob("*/comm")}


def trained(X, y, n_jobs=2):
    model = DBNClassifier((300,), n_iter=2, finetune_iter=2, batch_size=200, n_jobs=n_jobs, random_state=0)
    return model.set_params(regularizers={"entropy": 0.01}).fit(X, y).predict_proba(X)


def test_no_result_depends_on_the_threads(digits):
    np.testing.assert_array_equal(trained(*digits, n_jobs=1), trained(*digits, n_jobs=3))


@pytest.mark.skipif(sys.platform != "linux", reason="fork is for Linux")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_child_trains_as_its_parent_did(digits):
    expected = trained(*digits)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(trained, digits).get(timeout=120), expected)
        if len(os.sched_getaffinity(0)) > 1 and "OMP_NUM_THREADS" not in os.environ:
            assert "rbm-kernels-1" in pool.apply(thread_names, digits[:1])


def test_python_threads_train_side_by_side(digits):
    found = []
    threads = [threading.Thread(target=lambda: found.append(trained(*digits))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    np.testing.assert_array_equal(found, [trained(*digits)] * 3)


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(0.3, _thread.interrupt_main)
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    "work",
    [
        lambda X, model: RBM(n_iter=ENDLESS // 1000).fit(X),
        lambda X, model: BernoulliRBM(5000, batch_size=1, n_iter=10_000).fit(X),
        lambda X, model: model.sample(10, gibbs_steps=ENDLESS),
    ],
    ids=["RBM", "BernoulliRBM", "sample"],
)
def test_ctrl_c_ends_work_that_would_take_hours(digits, work, ctrl_c):
    """The timer's thread gets to run only because the GIL is free."""
    X = digits[0]
    model = RBM(8, n_iter=1, random_state=0).fit(X)
    expected = model.transform(X)
    ctrl_c.start()
    with pytest.raises(KeyboardInterrupt):
        work(X, model)
    np.testing.assert_array_equal(model.transform(X), expected)


@pytest.mark.parametrize("device", os.environ.get("RBM_DEVICES", "flex").split(","))
def test_a_device_computes_what_the_cpu_does(birds, device, tmp_path):
    # A named sampler skips the fit to the clusters, which a software GPU takes minutes for.
    there = RBM(4, n_iter=1, batch_size=240, device=device, random_state=0, settings={"sampler": "cd"})
    there.fit(birds)
    assert f'backend = "{device}"' in there.config_
    there.save(tmp_path / "model")
    expected = burn_rbm.load(tmp_path / "model").transform(birds)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(there)).transform(birds), expected, atol=1e-5)


def test_progress_is_shown_only_when_asked(birds, capfd):
    RBM(3, n_iter=2).fit(birds)
    assert capfd.readouterr() == ("", "")
    RBM(3, n_iter=2, verbose=1).fit(birds)
    shown = capfd.readouterr().out
    assert "training 3 hidden units on X (240 × 10)" in shown
    assert "epoch 2/2" in shown
    assert "column_types" in shown
