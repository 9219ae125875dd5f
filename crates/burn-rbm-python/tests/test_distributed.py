import os
import subprocess
import sys

import numpy as np
import pytest

from burn_rbm import RBM

HAS_MPI = "RBM_MPI" in os.environ

# Open MPI's settings for ranks that talk over this machine's loopback alone.
LOCAL = """--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,tcp
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --timeout 100"""

ROWS = np.random.default_rng(0).random((50, 6)) < 0.4
PARAMETERS = {"n_components": 4, "preset": "plain", "n_iter": 1, "random_state": 0, "n_jobs": 1}

FIT = f"""
import os, numpy as np, burn_rbm
rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
fit = lambda: burn_rbm.RBM(**{PARAMETERS}, settings={{"distributed": True}}).fit(np.load("rows.npy"))
"""


def on_two_ranks(script, folder):
    np.save(folder / "rows.npy", ROWS)
    command = ["mpirun", *LOCAL.split(), "-n", "2", sys.executable, "-c", FIT + script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.skipif(HAS_MPI, reason="the package has MPI")
def test_a_build_without_mpi_says_how_to_get_it():
    with pytest.raises(ValueError, match="--features mpi"):
        RBM(settings={"distributed": True}).fit(ROWS)


@pytest.mark.skipif(not HAS_MPI, reason="needs a build with the feature mpi, and RBM_MPI")
def test_on_ranks_each_fit_gives_the_model_of_one_process(tmp_path):
    done = on_two_ranks("fit(); np.save(f'{rank}.npy', fit().components_)", tmp_path)
    assert done.returncode == 0, done.stderr
    for rank in range(2):
        expected = RBM(**PARAMETERS).fit(ROWS).components_
        np.testing.assert_allclose(np.load(tmp_path / f"{rank}.npy"), expected, atol=1e-6)


@pytest.mark.skipif(not HAS_MPI, reason="needs a build with the feature mpi, and RBM_MPI")
def test_on_ranks_one_that_exits_between_fits_keeps_no_other_waiting(tmp_path):
    done = on_two_ranks("fit(); rank or fit()", tmp_path)
    assert done.returncode == 1
    assert "rank 1: it has stopped before the other ranks" in done.stderr
