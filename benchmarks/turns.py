"""Lets the contenders of a row take turns, each in the setups that suit it best."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

import ours
from jobs import Fit, Job, Result
from peers import PEERS, Peer
from program import Failed, Program
from workers import Worker

# A peer stops short of the whole job if that would take longer than this.
PEER_SECONDS = 0.7
TRIAL_SECONDS = 0.15
# How many setups run in the first round, the second, and the rest. A short trial picks the first ones.
KEPT = (3, 2, 1)


def thread_counts() -> list[int]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return sorted({cores, *(2**power for power in range(cores.bit_length()))})


@dataclass
class Setup:
    """A thread count, and for a peer a BLAS."""

    name: str
    # Its argument is roughly how many seconds a peer may take.
    run: Callable[[float], Result]
    results: list[Result] = field(default_factory=list)

    @property
    def step_seconds(self) -> float:
        return median(result.step_seconds for result in self.results)


@dataclass
class Contender:
    name: str
    is_ours: bool
    setups: list[Setup]
    failure: str | None = None
    kept: tuple[int, ...] = KEPT

    @property
    def best(self) -> Setup:
        return min(self.setups, key=lambda setup: setup.step_seconds)

    def narrow(self) -> None:
        """Drops the slower setups. Noise only adds time, so each is judged by its fastest run."""
        turns = len(self.setups[0].results)
        kept = self.kept[min(turns, len(self.kept) - 1)]
        if len(self.setups) > kept:
            self.setups.sort(key=lambda setup: min(each.step_seconds for each in setup.results or [setup.run(TRIAL_SECONDS)]))
            del self.setups[kept:]

    def take_turn(self) -> None:
        if self.failure:
            return
        try:
            self.narrow()
            for setup in self.setups:
                setup.results.append(setup.run(PEER_SECONDS))
        except Failed as error:
            self.failure = str(error)
            print(f"{self.name} failed: {error}", file=sys.stderr)


def threads_name(threads: int) -> str:
    return f"{threads} thread" + "s" * (threads > 1)


def our_setup(program: Program, job: Job, threads: int) -> Setup:
    return Setup(threads_name(threads), lambda _: ours.measure(program, job, threads))


def peer_setup(worker: Worker, peer: Peer, job: Job, threads: int) -> Setup:
    def run(seconds: float) -> Result:
        return worker.call("measure", peer.module, job, threads, seconds)

    return Setup(f"{threads_name(threads)}, {worker.blas}", run)


def estimator(name: str, package: str, job: Fit, workers: list[Worker]) -> Contender:
    """A whole fit takes minutes, so only the best setup of the trial makes one."""

    def setup(worker: Worker, threads: int) -> Setup:
        name = f"{threads_name(threads)}, {worker.blas}"
        return Setup(name, lambda seconds: worker.call("fit", package, job, threads, seconds == TRIAL_SECONDS))

    setups = [setup(worker, threads) for worker in workers for threads in thread_counts()]
    return Contender(name, package == "burn_rbm", setups, kept=(1,))


def estimators(job: Fit, workers: list[Worker], peers: list[Worker]) -> list[Contender]:
    """The first worker's Python must have `burn_rbm`."""
    found = [estimator("`burn_rbm`", "burn_rbm", job, workers[:1])]
    return found + [estimator("scikit-learn", "sklearn.neural_network", job, peers)] * bool(peers)


def contenders(job: Job, programs: list[Program], workers: list[Worker]) -> list[Contender]:
    counts = thread_counts()
    found = [
        Contender(f"`rbm`, {program.backend}", True, [our_setup(program, job, threads) for threads in counts])
        for program in programs
    ]
    for peer in PEERS:
        if workers and peer.can(job):
            setups = [peer_setup(worker, peer, job, threads) for worker in workers for threads in counts]
            found.append(Contender(peer.name, False, setups))
    return found
