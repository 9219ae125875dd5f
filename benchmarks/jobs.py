"""The kinds of work, and what a contender reports about one."""

from dataclasses import dataclass
from pathlib import Path

from model import Penalties


@dataclass(frozen=True)
class Train:
    """One epoch of CD-1 from fresh weights."""

    data: Path
    batch: int
    penalties: Penalties = Penalties()
    # Further settings, which only `rbm` takes.
    flags: str = ""


@dataclass(frozen=True)
class Anneal:
    """Annealed importance sampling. `run` and `arrays` hold the same model."""

    data: Path
    run: Path
    arrays: Path
    chains: int = 100
    temperatures: int = 640


@dataclass(frozen=True)
class Transform:
    """The features of one file, as another that is flushed to the disk."""

    data: Path
    run: Path
    arrays: Path
    out: Path


@dataclass(frozen=True)
class Fit:
    """A whole `BernoulliRBM.fit` in Python, on the array that `data` holds."""

    data: Path


@dataclass(frozen=True)
class Persist:
    """One epoch of PCD, with a chain for each row of a batch. `run` and `arrays` hold the model to start from."""

    data: Path
    run: Path
    arrays: Path
    batch: int = 500
    gibbs_steps: int = 25
    rate: float = 0.01


@dataclass(frozen=True)
class Family:
    """PCD with `drelu` hidden units, from fresh weights. `data` has the number of each letter of `fasta`."""

    data: Path
    fasta: Path
    hidden: int = 100
    batch: int = 100
    gibbs_steps: int = 10
    rate: float = 0.01
    epochs: int = 3


Job = Train | Anneal | Transform | Fit | Persist | Family


@dataclass(frozen=True)
class Result:
    seconds: float
    steps: int
    # A squared error, a log Z or a difference of features, to show that the work was done.
    sanity: float
    # The part of a peer's `Transform` that is not reading or writing.
    in_memory: float | None = None

    @property
    def step_seconds(self) -> float:
        return self.seconds / self.steps
