"""Times a peer on a job. This runs in a process of its own; see `workers.py`."""

import time
from collections.abc import Callable
from copy import deepcopy
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

import numpy as np
import torch
from threadpoolctl import threadpool_info, threadpool_limits

import fitting
from jobs import Anneal, Family, Fit, Job, Persist, Result, Train, Transform
from model import Model, base_biases
from peers import PEERS, numpy_loop

MODULES = {peer.module: import_module(f"peers.{peer.module}") for peer in PEERS}
# PyTorch loads much of itself with its first optimizer; this way it does so once for all jobs.
torch.optim.SGD([torch.empty(0)])

WARM_UP_STEPS = 5
# Blocks of rows stay in the cache, which is faster than one product for the whole file.
BLOCK = 1000


def prepare(threads: int) -> None:
    # Threads inherit this, so it comes before any is started. It serves NumPy too.
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads)
    threadpool_limits(threads)
    torch.manual_seed(0)
    np.seterr(over="ignore")


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value


def measure(module: str, job: Job, threads: int, budget: float) -> Result:
    prepare(threads)
    match job:
        case Train():
            return train(MODULES[module], job, budget)
        case Anneal():
            return anneal(MODULES[module], job, budget)
        case Transform():
            return transform(MODULES[module], job)
        case Persist():
            return persist(MODULES[module], job, budget)
        case Family():
            return family(MODULES[module], job, budget)


def fit(package: str, job: Fit, threads: int, is_trial: bool) -> Result:
    prepare(threads)
    return fitting.measure(package, job, threads, is_trial)


def within[T](budget: float, all_steps: int, set_up: Callable[[int], Callable[[], T]]) -> tuple[float, int, T]:
    """Warms up, and times as many steps as fit in about `budget` seconds.

    A peer's products are dense, so the steps that it leaves out would have taken as long.
    """
    warm, _ = min((timed(set_up(WARM_UP_STEPS)) for _ in range(2)), key=lambda pair: pair[0])
    steps = min(all_steps, max(WARM_UP_STEPS, round(budget / warm * WARM_UP_STEPS)))
    seconds, value = timed(set_up(steps))
    return seconds, steps, value


def train(peer: ModuleType, job: Train, budget: float) -> Result:
    data = np.load(job.data, mmap_mode="r")
    start = Model.fresh(data)

    def set_up(steps: int) -> Callable[[], Model]:
        rows = np.array(data[: steps * job.batch], np.float32)
        return peer.train(deepcopy(start), rows, job.batch, job.penalties)

    seconds, steps, model = within(budget, len(data) // job.batch, set_up)
    return Result(seconds, steps, model.squared_error(data))


def persist(peer: ModuleType, job: Persist, budget: float) -> Result:
    data = np.load(job.data, mmap_mode="r")

    def set_up(steps: int) -> Callable[[], Model]:
        return peer.persist(Model.load(job.arrays), np.array(data[: steps * job.batch], np.float32), job)

    seconds, steps, model = within(budget, len(data) // job.batch, set_up)
    return Result(seconds, steps, model.squared_error(data))


def family(peer: ModuleType, job: Family, budget: float) -> Result:
    letters = np.load(job.data)
    all_steps = job.epochs * len(letters) // job.batch
    seconds, steps, trainer = within(budget, all_steps, lambda steps: peer.family(letters, job, steps))
    return Result(seconds, steps, trainer.squared_error(letters[-500:]))


def anneal(peer: ModuleType, job: Anneal, budget: float) -> Result:
    model, base = Model.load(job.arrays), base_biases(np.load(job.data, mmap_mode="r"))
    return Result(*within(budget, job.temperatures, lambda steps: peer.anneal(model, base, job.chains, steps)))


def transform(peer: ModuleType, job: Transform) -> Result:
    model = Model.load(job.arrays)
    features = peer.transform(model)
    for _ in range(WARM_UP_STEPS):
        features(np.zeros((BLOCK, len(model.visible_bias)), np.uint8))

    start, in_memory = time.perf_counter(), 0.0
    data = np.load(job.data, mmap_mode="c")
    with job.out.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(data), len(model.hidden_bias))}
        np.lib.format.write_array_header_1_0(file, header)
        for first in range(0, len(data), BLOCK):
            seconds, block = timed(lambda: features(np.asarray(data[first : first + BLOCK])))
            in_memory += seconds
            file.write(np.ascontiguousarray(block))
    seconds = time.perf_counter() - start
    error = model.feature_error(job.data, job.out)
    job.out.unlink()
    return Result(seconds, 1, error, in_memory)


def sgemm_rate(threads: int) -> float:
    """FLOP/s in the best of a few large products."""
    prepare(threads)
    size = 1536
    left, right, out = np.random.default_rng(0).random((3, size, size), np.float32)
    return 2 * size**3 / min(timed(lambda: numpy_loop.up(left, right, out))[0] for _ in range(5))


def libraries() -> tuple[str, str]:
    """A short name for the BLAS, and a line on it and the peers."""
    found = [each for each in threadpool_info() if each["user_api"] == "blas"]
    blas = [f"{each['internal_api']} {each['version']} ({each.get('architecture') or 'own'} kernels)" for each in found]
    packages = [f"{name} {version(name)}" for name in ("numpy", "scipy", "torch", "scikit-learn", "rbms", "learnergy")]
    return "+".join(sorted({each["internal_api"] for each in found})), ", ".join(blas + packages)
