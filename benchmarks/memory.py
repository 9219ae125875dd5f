"""Measures the peak memory of `rbm`, how it and the time grow, and whether a long run slows down.

    python benchmarks/memory.py --data FOLDER

A megabyte is 10⁶ bytes of resident memory, and a time is that of the whole process.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np
import scipy.sparse

import datasets
from datasets import Datasets
from markdown import table, verdict
from program import Failed, Program, epoch_step_seconds, output


@dataclass(frozen=True)
class Usage:
    megabytes: float
    seconds: float

    def cells(self) -> list[str]:
        return [f"{self.megabytes:,.0f}", f"{self.seconds:.2f}"]


def usage(program: Program, *arguments: object) -> Usage:
    found = output([sys.executable, "-I", "-S", str(Path(__file__).with_name("peak.py")), *program.command(*arguments)])
    return Usage(found["bytes"] / 1e6, found["seconds"])


def training(program: Program, data: object, *flags: object) -> Usage:
    with tempfile.TemporaryDirectory() as run:
        return usage(program, "train", data, "--preset", "plain", "--no-probe", *flags, "--out", run)


def against_target(work: str, used: Usage, megabytes: int) -> None:
    target = f"under {megabytes:,} MB, {verdict(used.megabytes < megabytes)}"
    table(["work", "peak MB", "seconds", "target"], [[work, *used.cells(), target]])


def growth(what: str, size: int, measure: Callable[[int], Usage]) -> None:
    small, large = measure(size), measure(10 * size)
    ratios = ["ratio", f"{large.megabytes / small.megabytes:.1f}×", f"{large.seconds / small.seconds:.1f}×"]
    table([what, "peak MB", "seconds"], [[f"{size:,}", *small.cells()], [f"{10 * size:,}", *large.cells()], ratios])


def repeated(data: Datasets, rows: int) -> Path:
    """Thresholded MNIST, over and over."""
    return data.save(f"repeated-{rows}", np.resize(np.load(data.binary()), (rows, 784)))


def mnist(program: Program, data: Datasets) -> None:
    data.source(datasets.MNIST)
    against_target("`rbm train mnist:train --preset plain --no-probe`", training(program, "mnist:train"), 150)


def rows(program: Program, data: Datasets) -> None:
    growth("rows, an epoch", 50_000, lambda size: training(program, repeated(data, size), "--epochs", 1))


def hidden(program: Program, data: Datasets) -> None:
    growth("hidden units, an epoch", 500, lambda size: training(program, data.binary(), "--epochs", 1, "--hidden", size))


def sparse(program: Program, data: Datasets) -> None:
    path = data.scratch / "sparse.npz"
    matrix = scipy.sparse.random(100_000, 50_000, 0.001, "csr", np.float32, np.random.default_rng(0), np.ones)
    scipy.sparse.save_npz(path, matrix)
    used = training(program, path, "--epochs", 1, "--hidden", 256, "--batch-size", 100)
    against_target("100,000 × 50,000 at 0.1%, 256 hidden units, an epoch at batch 100", used, 1000)


def transform(program: Program, data: Datasets) -> None:
    run, out = data.scratch / "run", data.scratch / "features.npy"
    program.run("train", data.binary(), "--preset", "plain", "--epochs", 1, "--out", run)
    growth("rows, `transform`", 50_000, lambda size: usage(program, "transform", run, repeated(data, size), "--out", out))
    out.unlink()


def denormals(program: Program, data: Datasets) -> None:
    """Where a pixel stays off, the velocity shrinks into the denormals within a thousand steps, and
    with this decay the weights can do so within the run."""

    def line(flags: str) -> list[str]:
        with tempfile.TemporaryDirectory() as run:
            settings = ["--preset", "plain", "--epochs", 100, "--learning-rate", 0.01, *flags.split()]
            program.run("train", data.binary(10_000), *settings, "--out", run)
            times = epoch_step_seconds(Path(run))
        early, late = median(times[:10]), median(times[-10:])
        return [f"`{flags}`", *(f"{1e6 * each:,.0f}" for each in (times[0], early, late, max(times))), f"{late / early:.2f}"]

    header = ["µs a step, in 100 epochs of 1,000", "first", "first ten", "last ten", "slowest", "last ten ÷ first ten"]
    table(header, map(line, ["--momentum 0.9", "--momentum 0.9 --regularizer weight-decay=0.01"]))


PARTS = {part.__name__: part for part in (mnist, rows, hidden, sparse, transform, denormals)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    datasets.add_argument(parser)
    parser.add_argument("--program", type=Path, help="a built `rbm` [default: build one]")
    parser.add_argument("--backend", default="flex", help="[default: flex]")
    parser.add_argument("--only", default=",".join(PARTS), metavar="PART,...", help=f"some of: {', '.join(PARTS)}")
    options = parser.parse_args()
    if unknown := set(options.only.split(",")) - set(PARTS):
        parser.error(f"no part is named {', '.join(sorted(unknown))}; there are {', '.join(PARTS)}")

    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        data = Datasets(options.data, Path(scratch))
        os.environ["RBM_DATA_DIR"] = str(data.folder)
        program = replace(Program.at_or_built(options.program, options.backend), backend=options.backend)
        for name in options.only.split(","):
            try:
                PARTS[name](program, data)
            except Failed as error:
                print(f"{name} failed: {error}\n", flush=True)
                failed.append(name)
    if failed:
        raise SystemExit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
