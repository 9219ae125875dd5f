"""The work that `compare.py` times."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from datasets import Datasets
from jobs import Anneal, Family, Fit, Job, Persist, Train, Transform
from model import Penalties
from program import Program

STRENGTH = 1e-4


@dataclass(frozen=True)
class Row:
    title: str
    # The fastest peer's time ÷ ours. A row without a target has no peers.
    target: float | None
    job: Callable[[Datasets, Program], Job]


@cache
def trained(data: Datasets, program: Program) -> tuple[Path, Path]:
    """The model that everyone anneals and transforms with, as a run and as arrays.

    It is trained by PCD, like the models whose likelihood is worth measuring.
    """
    run = data.scratch / "trained"
    settings = "--preset plain --sampler pcd --batch-size 100 --learning-rate 0.05 --schedule linear --epochs 10"
    program.run("train", data.binary(), *settings.split(), "--out", run)
    program.export(run)
    return run, run / "model.npz"


def setting(flags: str, batch: int = 10, rows: int = 50_000) -> Row:
    return Row(f"`{flags}`, batch {batch}", None, lambda data, _: Train(data.binary(rows), batch, flags=flags))


ROWS = {
    "cd-10": Row("CD-1, batch 10", 10, lambda data, _: Train(data.binary(), 10)),
    "cd-100": Row("CD-1, batch 100", 7, lambda data, _: Train(data.binary(), 100)),
    "entropy": Row(
        "CD-1 with `entropy` and `reconstruction`, batch 10",
        4,
        lambda data, _: Train(data.binary(), 10, Penalties(entropy=STRENGTH, reconstruction=STRENGTH)),
    ),
    # A whole epoch would take most of the benchmark's time, in products that no data changes.
    "orthonormal": Row(
        "CD-1 with `orthonormal`, batch 10",
        1.8,
        lambda data, _: Train(data.binary(3000), 10, Penalties(orthonormal=STRENGTH)),
    ),
    "ais": Row("AIS, 100 chains", 10, lambda data, program: Anneal(data.binary(), *trained(data, program))),
    "pcd-25": Row("PCD-25, 500 chains", 8, lambda data, program: Persist(data.binary(20_000), *trained(data, program))),
    "drelu": Row("PCD-10 with `drelu` units on Kunitz", 5, lambda data, _: Family(*data.kunitz())),
    "caltech": Row("Caltech, batch 100", 2, lambda data, _: Train(data.caltech(), 100)),
    "real": Row("Real-valued rows, batch 100", 2.5, lambda data, _: Train(data.real(), 100)),
    "transform": Row(
        "`transform`, 60,000 rows",
        4,
        lambda data, program: Transform(data.binary(60_000), *trained(data, program), data.scratch / "features.npy"),
    ),
    "fit": Row("`BernoulliRBM(500).fit`, thresholded float32", 10, lambda data, _: Fit(data.thresholded_floats())),
    "fit-grey": Row("`BernoulliRBM(500).fit`, grey float64", 10, lambda data, _: Fit(data.grey_doubles())),
    "momentum": setting("--momentum 0.9 --learning-rate 0.01"),
    "cosine": setting("--schedule cosine"),
    "centered": setting("--centered"),
    "centered-pcd": setting(
        f"--centered --sampler pcd --momentum 0.9 --learning-rate 0.01 --regularizer weight-decay={STRENGTH}", batch=100
    ),
    "every": setting(f"--regularizer orthonormal={STRENGTH} --every orthonormal=10", rows=20_000),
}
