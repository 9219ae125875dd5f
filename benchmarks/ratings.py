"""Measures `rbm train --ratings` with its defaults, on MovieTweetings and on made-up lists."""

import argparse
import gzip
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from markdown import table, verdict
from program import Failed, Program

MOST_ERROR = 1.533
MOST_SECONDS = 2.0

Split = tuple[list[str], list[str]]


def every_tenth(lines: list[str]) -> Split:
    """The training lines, and lines 10, 20 and so on."""
    return [line for number, line in enumerate(lines, 1) if number % 10], lines[9::10]


def listed(stars: np.ndarray, known: np.ndarray) -> list[str]:
    return [f"{user}::{item}::{stars[user, item]:g}\n" for user, item in zip(*np.nonzero(known))]


def small_and_dense(generator: np.random.Generator) -> Split:
    """300 users and 40 films, with two tastes and no noise but rounding. A fifth of the ratings are known."""
    normal = generator.normal
    tastes = normal(0, 0.6, (300, 2)) @ normal(0, 0.6, (2, 40))
    stars = np.clip(np.rint(3.5 + normal(0, 0.5, 40) + normal(0, 0.6, (300, 1)) + tastes), 1, 5)
    known = generator.random(stars.shape) < 0.2
    return listed(stars, known), listed(stars, ~known)


def like_movielens(generator: np.random.Generator) -> Split:
    """The size of MovieLens-100K, with 12 tastes. Users mostly rate what is popular and what they like."""
    normal = generator.normal
    users, films, ranks = 943, 1682, np.arange(1, 13)
    popularity = normal(0, 1.5, films)
    tastes = (normal(size=(users, len(ranks))) * 0.28 / np.sqrt(ranks)) @ normal(size=(len(ranks), films))
    biases = 3.3 + 0.12 * popularity + normal(0, 0.4, films) + normal(0, 0.42, (users, 1))
    stars = np.clip(np.rint(biases + tastes + normal(0, 0.8, tastes.shape)), 1, 5)
    order = np.argsort(np.argsort(-(popularity + tastes + generator.gumbel(size=tastes.shape))))
    counts = np.clip(generator.lognormal(4.2, 0.9, (users, 1)), 20, 700)
    return every_tenth(listed(stars, order < counts))


def measure(program: Program, split: Split) -> tuple[float, float, float]:
    """The model's error, that of the biases, and the seconds of an epoch."""
    with tempfile.TemporaryDirectory() as name:
        train, test, out = (Path(name) / file for file in ("train.dat", "test.dat", "run"))
        for file, lines in zip((train, test), split):
            file.write_text("".join(lines))
        run = program.run("train", train, "--ratings", "--out", out)
        figures = program.run("evaluate", out, test)
    return figures["rmse"], figures["baseline_rmse"], run["seconds"] / run["epochs"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    default = Path(os.environ.get("RBM_DATA_DIR", ".")) / "ratings" / "movietweetings-100k.dat.gz"
    parser.add_argument("--movietweetings", type=Path, default=default, help="its 100K snapshot's ratings.dat")
    arguments = parser.parse_args()
    path: Path = arguments.movietweetings
    if not path.is_file():
        sys.exit(f"{path} is missing; name the file with --movietweetings")
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    splits = {
        "MovieTweetings-100K": every_tenth(text.splitlines(keepends=True)),
        "Made up, small and dense": small_and_dense(np.random.default_rng(0)),
        "Made up, like MovieLens-100K": like_movielens(np.random.default_rng(0)),
    }
    program = Program.at_or_built(arguments.rbm, "flex")
    try:
        found = {name: measure(program, split) for name, split in splits.items()}
    except Failed as failure:
        sys.exit(str(failure))
    rows = ([name, f"{own:.4f}", f"{biases:.4f}", f"{seconds:.3f} s"] for name, (own, biases, seconds) in found.items())
    table(["data", "test RMSE", "biases alone", "an epoch"], rows)
    error, _, seconds = found["MovieTweetings-100K"]
    print(f"On MovieTweetings, an RMSE below {MOST_ERROR}: {verdict(error < MOST_ERROR)}")
    print(f"An epoch under {MOST_SECONDS:g} s: {verdict(seconds < MOST_SECONDS)}")


if __name__ == "__main__":
    main()
