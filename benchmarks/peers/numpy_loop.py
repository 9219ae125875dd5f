"""Hand-written NumPy: float32, no allocation to speak of, and as few products as can be.

Every product goes to SciPy's BLAS, which can add in place. NumPy may have a copy of its own, and two
thread pools that take turns are ten times slower than one.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import sgemm, sgemv, ssymm, ssyrk
from scipy.special import logsumexp

from jobs import Persist
from model import RATE, Array, Model, Penalties


def empty(*shape: int) -> Array:
    return np.empty(shape, np.float32)


def generator() -> np.random.Generator:
    """The fastest of NumPy's generators."""
    return np.random.Generator(np.random.SFC64(0))


# BLAS is column-major, so it gets the transposes, which are views.
def up(visible: Array, weight: Array, out: Array) -> None:
    sgemm(1.0, weight.T, visible.T, 0.0, out.T, overwrite_c=True)


def down(hidden: Array, weight: Array, out: Array) -> None:
    sgemm(1.0, weight.T, hidden.T, 0.0, out.T, trans_a=True, overwrite_c=True)


def logistic(inputs: Array, bias: Array, out: Array) -> None:
    """This is faster than scipy.special.expit, which is not vectorized."""
    np.subtract(-bias, inputs, out=out)
    np.exp(out, out=out)
    out += 1
    np.divide(1, out, out=out)


class Trainer:
    """CD-1. Operands are stacked, so that the weights pass through BLAS four times a step."""

    def __init__(self, model: Model, data: Array, batch: int, penalties: Penalties) -> None:
        self.model, self.data, self.batch, self.penalties = model, data, batch, penalties
        self.random = generator()
        visible, hidden = model.weight.shape
        blocks = 3 if penalties.reconstruction else 2
        # The update is leftᵀ·right. With Z = XW and R = ZWᵀ − X, the third blocks are R and Z.
        self.left, self.right = empty(blocks * batch, visible), empty(blocks * batch, hidden)
        # What goes down: the hidden samples, and then Z.
        self.tops = empty((blocks - 1) * batch, hidden)
        self.hidden, self.samples = self.tops[:batch], self.left[batch : 2 * batch]
        self.noise, self.slopes, self.inputs = empty(batch, visible), empty(batch, hidden), empty(batch, hidden)
        self.signs = np.repeat(np.float32([1, -1]), batch)
        self.gram, self.old_weight = np.zeros((hidden, hidden), np.float32, order="F"), empty(visible, hidden)

    def step(self, indices: np.ndarray) -> None:
        weight, visible_bias, hidden_bias = self.model
        size, left, right, penalties = self.batch, self.left, self.right, self.penalties
        rows, probs, sample_probs = left[:size], right[:size], right[size : 2 * size]
        projection = self.tops[size:] if penalties.reconstruction else self.inputs if penalties.entropy else probs

        self.data.take(indices, axis=0, out=rows, mode="clip")
        up(rows, weight, projection)
        logistic(projection, hidden_bias, probs)
        np.less(self.random.random(dtype=np.float32, out=self.hidden), probs, out=self.hidden)
        down(self.tops, weight, left[size:])
        logistic(self.samples, visible_bias, self.samples)
        np.less(self.random.random(dtype=np.float32, out=self.noise), self.samples, out=self.samples)
        if penalties.reconstruction:
            left[2 * size :] -= rows
        up(left[size:], weight, right[size:])
        logistic(sample_probs, hidden_bias, sample_probs)

        if penalties.entropy:
            np.add(projection, hidden_bias, out=self.inputs)
        sgemv(RATE / size, left[: 2 * size].T, self.signs, 1.0, visible_bias, overwrite_y=True)
        sgemv(RATE / size, right[: 2 * size].T, self.signs, 1.0, hidden_bias, overwrite_y=True)
        np.negative(sample_probs, out=sample_probs)
        if penalties.entropy:
            # The gradient is Xᵀ(P(1 − P)·A)/N.
            np.subtract(1, probs, out=self.slopes)
            self.slopes *= probs
            self.slopes *= self.inputs
            self.slopes *= penalties.entropy
            probs -= self.slopes
        if penalties.reconstruction:
            # The gradient is (Xᵀ(RW) + RᵀZ)/N.
            last = right[2 * size :]
            last *= penalties.reconstruction
            probs -= last
            np.multiply(projection, -penalties.reconstruction, out=last)
        if penalties.orthonormal:
            # The gradient is 2W(WᵀW − I).
            ssyrk(1.0, weight.T, 0.0, self.gram, overwrite_c=True)
            self.gram.T.reshape(-1)[:: len(self.gram) + 1] -= 1
            np.copyto(self.old_weight, weight)
            ssymm(-2 * RATE * penalties.orthonormal, self.gram, self.old_weight.T, 1.0, weight.T, overwrite_c=True)
        sgemm(RATE / size, right.T, left.T, 1.0, weight.T, trans_b=True, overwrite_c=True)

    def batches(self) -> np.ndarray:
        return self.random.permutation(len(self.data)).reshape(-1, self.batch)

    def epoch(self) -> Model:
        for indices in self.batches():
            self.step(indices)
        return self.model


class Persistent:
    """PCD. The rows and the chains' samples are stacked for the update."""

    def __init__(self, model: Model, data: Array, job: Persist) -> None:
        self.model, self.data, self.job = model, data, job
        self.random = generator()
        visible, hidden = model.weight.shape
        self.left, self.right = empty(2 * job.batch, visible), empty(2 * job.batch, hidden)
        self.samples, self.probs = self.left[job.batch :], self.right[job.batch :]
        self.hidden, self.noise = empty(job.batch, hidden), empty(job.batch, visible)
        self.signs = np.repeat(np.float32([1, -1]), job.batch)
        self.samples[:] = data[: job.batch]
        self.draw_hidden()

    def draw_hidden(self) -> None:
        up(self.samples, self.model.weight, self.probs)
        logistic(self.probs, self.model.hidden_bias, self.probs)
        np.less(self.random.random(dtype=np.float32, out=self.hidden), self.probs, out=self.hidden)

    def sweep(self) -> None:
        down(self.hidden, self.model.weight, self.samples)
        logistic(self.samples, self.model.visible_bias, self.samples)
        np.less(self.random.random(dtype=np.float32, out=self.noise), self.samples, out=self.samples)
        self.draw_hidden()

    def epoch(self) -> Model:
        weight, visible_bias, hidden_bias = self.model
        size, left, right = self.job.batch, self.left, self.right
        rate = self.job.rate / size
        for indices in self.random.permutation(len(self.data)).reshape(-1, size):
            self.data.take(indices, axis=0, out=left[:size], mode="clip")
            up(left[:size], weight, right[:size])
            logistic(right[:size], hidden_bias, right[:size])
            for _ in range(self.job.gibbs_steps):
                self.sweep()
            sgemv(rate, left.T, self.signs, 1.0, visible_bias, overwrite_y=True)
            sgemv(rate, right.T, self.signs, 1.0, hidden_bias, overwrite_y=True)
            np.negative(self.probs, out=self.probs)
            sgemm(rate, right.T, left.T, 1.0, weight.T, trans_b=True, overwrite_c=True)
        return self.model


class Annealer:
    """Forward AIS from the base rates, with two products a temperature."""

    def __init__(self, model: Model, base: Array, chains: int, temperatures: int) -> None:
        self.model, self.base, self.shift = model, base, model.visible_bias - base
        self.betas = np.linspace(0, 1, temperatures + 1).tolist()
        self.random = generator()
        visible, hidden = model.weight.shape
        self.samples, self.noise = empty(chains, visible), empty(chains, visible)
        self.hidden, self.before, self.after = (empty(chains, hidden) for _ in range(3))
        self.log_zs = np.full(chains, np.logaddexp(0, base, dtype=np.float64).sum() + hidden * np.log(2))
        self.samples[:] = 0
        self.draw_visible(base)

    def draw_visible(self, bias: Array) -> None:
        logistic(self.samples, bias, self.samples)
        np.less(self.random.random(dtype=np.float32, out=self.noise), self.samples, out=self.samples)

    def step(self, old: float, new: float) -> None:
        weight, hidden, before, after = self.model.weight, self.hidden, self.before, self.after
        up(self.samples, weight, hidden)
        hidden += self.model.hidden_bias
        # 1 + exp(βA) serves both the softplus and the draw. An overflow would show in log Z.
        for beta, out in (old, before), (new, after):
            np.exp(np.multiply(hidden, beta, out=out), out=out)
            out += 1
        np.log(np.divide(after, before, out=before), out=before)
        self.log_zs += before.sum(1) + sgemv(new - old, self.samples.T, self.shift, trans=True)
        after *= self.random.random(dtype=np.float32, out=hidden)
        np.greater(after, 1, out=hidden)
        sgemm(new, weight.T, hidden.T, 0.0, self.samples.T, trans_a=True, overwrite_c=True)
        self.draw_visible(self.base + new * self.shift)

    def log_z(self) -> float:
        for old, new in zip(self.betas, self.betas[1:]):
            self.step(old, new)
        return float(logsumexp(self.log_zs) - np.log(len(self.log_zs)))


def train(model: Model, data: Array, batch: int, penalties: Penalties) -> Callable[[], Model]:
    return Trainer(model, data, batch, penalties).epoch


def persist(model: Model, data: Array, job: Persist) -> Callable[[], Model]:
    return Persistent(model, data, job).epoch


def anneal(model: Model, base: Array, chains: int, temperatures: int) -> Callable[[], float]:
    return Annealer(model, base, chains, temperatures).log_z


def transform(model: Model) -> Callable[[np.ndarray], Array]:
    def features(rows: np.ndarray) -> Array:
        out = empty(len(rows), len(model.hidden_bias))
        up(rows.astype(np.float32), model.weight, out)
        logistic(out, model.hidden_bias, out)
        return out

    return features
