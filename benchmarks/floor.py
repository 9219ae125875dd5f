"""The arithmetic that a step needs if it skips every zero. Activations and random numbers are free."""

import os
import time
from dataclasses import dataclass

import numpy as np

from jobs import Anneal, Family, Fit, Job, Persist, Train, Transform
from model import HIDDEN, Model, base_biases
from peers.numpy_loop import Annealer, Persistent, Trainer


@dataclass(frozen=True)
class Floor:
    flops: float
    # The figures that went into it, in words.
    basis: str


def density(values: np.ndarray) -> float:
    return np.count_nonzero(values) / values.size


def of(job: Job) -> Floor:
    """The samples' densities are their means over a run of the NumPy loop, whose ladder is even."""
    data = np.load(job.data)
    with np.errstate(over="ignore"):
        match job:
            case Train():
                return train(job, data)
            case Anneal():
                return anneal(job, data)
            case Transform():
                return transform(job, data)
            case Fit():
                return fit(job, data)
            case Persist():
                return persist(job, data)
            case Family():
                return family(job, data)


def train(job: Train, data: np.ndarray) -> Floor:
    trainer, seen = Trainer(Model.fresh(data), data.astype(np.float32), job.batch, job.penalties), []
    for indices in trainer.batches():
        trainer.step(indices)
        seen.append((density(trainer.hidden), density(trainer.samples)))
    rows, (hidden, samples) = density(data), np.mean(seen, 0)
    weights = data.shape[1] * HIDDEN
    # The rows and the samples each go up and into the update; the hidden samples go down.
    products = 2 * rows + 2 * samples + hidden
    # ZWᵀ, RW and RᵀZ are dense. What is multiplied by Xᵀ, all of `entropy`, joins the update.
    products += 3 if job.penalties.reconstruction else 0
    flops = 2 * job.batch * weights * products
    # Half of WᵀW, and W times it.
    flops += weights * (HIDDEN + 1) + 2 * weights * HIDDEN if job.penalties.orthonormal else 0
    return Floor(flops, f"{rows:.0%} of the data, {hidden:.0%} of the hidden and {samples:.0%} of the visible samples are not zero")


def persist(job: Persist, data: np.ndarray) -> Floor:
    """Only the units that flip cost anything, once a step's first sweep is done."""
    chains, seen = Persistent(Model.load(job.arrays), data.astype(np.float32), job), []
    for _ in range(job.gibbs_steps):
        hidden, samples = chains.hidden.copy(), chains.samples.copy()
        chains.sweep()
        seen.append((density(chains.hidden != hidden), density(chains.samples != samples)))
    flips = np.mean(seen, 0)
    products = 2 * density(data) + 2 * density(chains.samples) + density(chains.hidden) + (job.gibbs_steps - 1) * flips.sum()
    basis = f"{flips[0]:.0%} of the hidden and {flips[1]:.0%} of the visible samples flip in a sweep"
    return Floor(2 * job.batch * chains.model.weight.size * products, basis)


def family(job: Family, letters: np.ndarray) -> Floor:
    levels = int(letters.max()) + 1
    # The way down is dense. The rows and the samples go up and into the update.
    products = job.gibbs_steps * levels + job.gibbs_steps + 3
    return Floor(2 * job.batch * letters.shape[1] * job.hidden * products, f"one of {levels} visible units is not zero")


def fit(job: Fit, data: np.ndarray) -> Floor:
    """Ten passes at batch 10, with the densities of CD-1."""
    step = train(Train(job.data, 10), data)
    return Floor(step.flops * len(data), step.basis)


def anneal(job: Anneal, data: np.ndarray) -> Floor:
    model = Model.load(job.arrays)
    annealer, seen = Annealer(model, base_biases(data), job.chains, job.temperatures), []
    for old, new in zip(annealer.betas, annealer.betas[1:]):
        annealer.step(old, new)
        seen.append((density(annealer.hidden), density(annealer.samples)))
    hidden, samples = np.mean(seen, 0)
    flops = 2 * job.chains * model.weight.size * (hidden + samples)
    return Floor(flops, f"{hidden:.0%} of the hidden and {samples:.0%} of the visible samples are not zero")


def transform(job: Transform, data: np.ndarray) -> Floor:
    block, seconds = os.urandom(4 * HIDDEN * 1000), []
    for _ in range(3):
        start = time.perf_counter()
        with job.out.open("wb", buffering=0) as file:
            for _ in range(len(data) // 1000):
                file.write(block)
        seconds.append(time.perf_counter() - start)
        job.out.unlink()
    basis = f"{density(data):.0%} of the data is not zero; writing the result alone takes {1e3 * min(seconds):.0f} ms"
    return Floor(2 * np.count_nonzero(data) * HIDDEN, basis)
