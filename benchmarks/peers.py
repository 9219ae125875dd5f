"""The peers of `compare.py`. Each trains on `data` and returns (seconds, W, b, c)."""

import time

import numpy as np
from scipy.linalg.blas import sgemm, sgemv
from sklearn.neural_network import BernoulliRBM

HIDDEN, BATCH, RATE = 500, 10, 0.1


def logistic(values):
    """In place. This is faster than scipy.special.expit, which is not vectorized."""
    np.negative(values, out=values)
    np.exp(values, out=values)
    values += 1
    np.reciprocal(values, out=values)


def numpy_loop(data, epochs):
    """CD-1 in float32 with no allocation to speak of, and the update as one in-place sgemm.

    Every product goes to SciPy's BLAS. NumPy has a copy of its own, and two thread pools that take
    turns are ten times slower than one.
    """
    rng = np.random.default_rng(0)
    rows, visible = data.shape
    weight = rng.normal(0, 0.01, (visible, HIDDEN)).astype(np.float32)
    mean = (data.sum(0) + 1) / (rows + 2)
    visible_bias = np.log(mean / (1 - mean)).astype(np.float32)
    hidden_bias = np.zeros(HIDDEN, np.float32)
    # The batch stands above the samples, so that one product holds both phases.
    left = np.empty((2 * BATCH, visible), np.float32)
    right = np.empty((2 * BATCH, HIDDEN), np.float32)
    batch, samples, probs, sample_probs = left[:BATCH], left[BATCH:], right[:BATCH], right[BATCH:]
    hidden, noise = np.empty_like(probs), np.empty_like(samples)
    steps = np.repeat([RATE / BATCH, -RATE / BATCH], BATCH).astype(np.float32)

    start = time.perf_counter()
    with np.errstate(over="ignore"):
        for _ in range(epochs):
            for indices in rng.permutation(rows).reshape(-1, BATCH):
                np.take(data, indices, axis=0, out=batch, mode="clip")
                sgemm(1.0, weight.T, batch.T, 0.0, probs.T, overwrite_c=True)
                probs += hidden_bias
                logistic(probs)
                np.less(rng.random(dtype=np.float32, out=hidden), probs, out=hidden)
                sgemm(1.0, weight.T, hidden.T, 0.0, samples.T, trans_a=True, overwrite_c=True)
                samples += visible_bias
                logistic(samples)
                np.less(rng.random(dtype=np.float32, out=noise), samples, out=samples)
                sgemm(1.0, weight.T, samples.T, 0.0, sample_probs.T, overwrite_c=True)
                sample_probs += hidden_bias
                logistic(sample_probs)
                sgemv(1.0, left.T, steps, 1.0, visible_bias, overwrite_y=True)
                sgemv(1.0, right.T, steps, 1.0, hidden_bias, overwrite_y=True)
                sample_probs *= -1
                sgemm(RATE / BATCH, right.T, left.T, 1.0, weight.T, trans_b=True, overwrite_c=True)
    return time.perf_counter() - start, weight, visible_bias, hidden_bias


def scikit_learn(data, epochs):
    """Its one algorithm is PCD-1, whose step does the same arithmetic as CD-1's."""
    rbm = BernoulliRBM(HIDDEN, learning_rate=RATE, batch_size=BATCH, n_iter=epochs, random_state=0)
    start = time.perf_counter()
    rbm.fit(data)
    seconds = time.perf_counter() - start
    return seconds, rbm.components_.T, rbm.intercept_visible_, rbm.intercept_hidden_
