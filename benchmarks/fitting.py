"""Times `BernoulliRBM.fit`, ours or scikit-learn's, as a user calls it. It runs in a worker."""

import os
import time
from importlib import import_module

import numpy as np
import sklearn

from jobs import Fit, Result
from model import HIDDEN, Model

TRIAL_ROWS = 2000


def measure(package: str, job: Fit, threads: int, is_trial: bool) -> Result:
    """A trial is one pass over a few rows. Otherwise every setting but the size is the default."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    # The other rows spare scikit-learn its checks of the input.
    sklearn.set_config(assume_finite=False, skip_parameter_validation=False)
    data = np.load(job.data)
    rbm = import_module(package).BernoulliRBM(HIDDEN, random_state=0)
    if is_trial:
        data, rbm.n_iter = data[:TRIAL_ROWS], 1
    start = time.perf_counter()
    rbm.fit(data)
    seconds = time.perf_counter() - start
    model = Model(*(each.astype(np.float32) for each in (rbm.components_.T, rbm.intercept_visible_, rbm.intercept_hidden_)))
    return Result(seconds, 1, model.squared_error(data))
