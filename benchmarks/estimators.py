"""Measures the Python package's accuracy, its memory and its answer to Ctrl-C, and prints Markdown.

    python benchmarks/estimators.py

It needs `burn_rbm` to be installed. `compare.py --only fit,fit-grey` gives its speed.
"""

import argparse
import multiprocessing
import os
import resource
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.ndimage import shift
from sklearn import datasets, neural_network
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, minmax_scale

import burn_rbm
from markdown import table

SEEDS = range(5)


def digits() -> None:
    """The data and the settings of scikit-learn's RBM example."""
    pictures, labels = (getattr(datasets.load_digits(), name) for name in ("images", "target"))
    moves = [(0, 0), (-1, 0), (0, -1), (0, 1), (1, 0)]
    X = np.concatenate([shift(pictures, (0, *move), order=0) for move in moves]).reshape(-1, 64)
    X = minmax_scale(X.astype(np.float32))
    train, test, y, truth = train_test_split(X, np.tile(labels, len(moves)), test_size=0.2, random_state=0)

    def line(name: str, kind: Any) -> list[str]:
        found = []
        for seed in SEEDS:
            rbm = kind(100, learning_rate=0.06, n_iter=10, random_state=seed)
            pipeline = make_pipeline(rbm, LogisticRegression(C=6000, solver="newton-cg"))
            found.append(100 * pipeline.fit(train, y).score(test, truth))
        return [name, f"{np.mean(found):.1f}", f"{min(found):.1f} to {max(found):.1f}"]

    lines = [line("burn_rbm", burn_rbm.BernoulliRBM), line("scikit-learn", neural_network.BernoulliRBM)]
    table(["BernoulliRBM", "accuracy (%)", f"over {len(SEEDS)} seeds"], lines)


def classifiers() -> None:
    """The defaults on raw values, beside scikit-learn's on standardized ones."""
    estimators = {
        "RBMClassifier": burn_rbm.RBMClassifier(random_state=0),
        "DBNClassifier": burn_rbm.DBNClassifier(random_state=0),
        "LogisticRegression": make_pipeline(StandardScaler(), LogisticRegression()),
        "MLPClassifier": make_pipeline(StandardScaler(), neural_network.MLPClassifier(max_iter=1000, random_state=0)),
    }
    folds = StratifiedKFold(3, shuffle=True, random_state=0)

    def line(name: str) -> list[str]:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        return [name, *(f"{100 * cross_val_score(own, X, y, cv=folds).mean():.1f}" for own in estimators.values())]

    table(["accuracy (%)", *estimators], map(line, ["iris", "wine", "breast_cancer", "digits"]))


def large_array() -> np.ndarray:
    return np.random.default_rng(0).random((300_000, 784), np.float32)


def added_peak(estimator: Any) -> list[str]:
    X = large_array()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    estimator.fit(X)
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return [type(estimator).__name__, f"{X.nbytes / 1e6:.0f}", f"{added * 1024 / 1e6:.0f}"]


def memory() -> None:
    """Each fit has a process of its own. Linux counts the peak in KiB."""
    estimators = [kind(16, n_iter=1, batch_size=100) for kind in (burn_rbm.BernoulliRBM, burn_rbm.RBM)]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        table(["fit", "MB of float32 data", "MB added at the peak"], pool.map(added_peak, estimators, 1))


def interruption() -> None:
    """The signal comes at several moments, from the reading of the data on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    X = large_array()
    model = burn_rbm.RBM(500, n_iter=1).fit(X[:1000].round())

    def line(name: str, work: Callable[[], object]) -> list[str]:
        waits = []
        for delay in (0.05, 0.5, 1.5, 4.0):
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
            start = time.perf_counter()
            try:
                work()
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - start - delay)
        return [name, f"{1e3 * max(waits):.0f}"]

    works = {
        "BernoulliRBM.fit": lambda: burn_rbm.BernoulliRBM().fit(X),
        "RBM.fit": lambda: burn_rbm.RBM().fit(X),
        "DBNClassifier.fit": lambda: burn_rbm.DBNClassifier().fit(X, X[:, 0] > 0.5),
        "RBM.score": lambda: model.score(X[:1000].round()),
    }
    table(["work", "longest wait after Ctrl-C (ms)"], [line(*each) for each in works.items()])


PARTS = {part.__name__: part for part in (digits, classifiers, memory, interruption)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="[default: all]")
    for name in parser.parse_args().only:
        PARTS[name]()


if __name__ == "__main__":
    main()
