"""Measures `rbm` with its defaults on four sequence families, and its step beside that of `rbms`."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from datasets import letters, sequences
from markdown import spread, table, verdict
from program import Failed, Program
from scipy.io import loadmat
from scipy.stats import spearmanr
from workers import SET, UNSET

LATTICE_TEST_ROWS = 10_000
LATTICE_LIKELIHOOD = -1.813

CONTACT = 40
SEPARATION = 5
PRECISIONS = {30: 0.97, 50: 0.84, 100: 0.73}
MOST_SECONDS = 300

LEAST_CORRELATION = 0.70

HIDDEN = 100
BATCH = 100
RATE = 0.05
ROUNDS = 5
OWN_EPOCHS = 20
PEER_STEPS = 200
LEAST_SPEEDUP = 10

Row = list[str]


@dataclass(frozen=True)
class Bench:
    program: Program
    data: Path
    # An empty folder.
    work: Path
    python: str
    threads: list[int]
    # Flags for training, in place of the defaults.
    flags: list[str]

    def run(self, *arguments: object) -> dict[str, Any]:
        return self.program.run(*arguments, "--threads", max(self.threads))

    def train(self, data: Path, *flags: object) -> tuple[Path, float]:
        """The model, and the seconds of the whole command."""
        start = time.perf_counter()
        self.run("train", data, *flags, *self.flags, "--out", self.work / "model")
        return self.work / "model", time.perf_counter() - start

    def likelihoods(self, model: Path, data: Path, sites: int, *flags: object) -> tuple[float, float, float]:
        """In nats a site: by annealing forwards, in reverse, and of independent sites."""
        found = self.run("evaluate", model, data, "--likelihood", *flags)
        reverse = found["annealing"]["reverse_log_likelihood"]
        return found["log_likelihood"] / sites, reverse / sites, found["baseline_log_likelihood"] / sites


def both_ways(forward: float, reverse: float, independent: float) -> str:
    return f"{forward:.4f} forwards, {reverse:.4f} in reverse; independent sites {independent:.4f}"


def lattice(bench: Bench) -> list[Row]:
    data = bench.data / "lattice.fasta.gz"
    proteins = sequences(data)
    first_test = len(proteins) - LATTICE_TEST_ROWS
    model, seconds = bench.train(data, "--rows", f"0..{first_test}")
    found = bench.likelihoods(model, data, len(proteins[0]), "--rows", f"{first_test}..{len(proteins)}")
    bench.run("score", model, data, "--out", bench.work / "scores.npy")
    free_energies = np.load(bench.work / "scores.npy").ravel()
    fitness = np.loadtxt(bench.data / "lattice-fitness.txt.gz")
    correlation = spearmanr(-free_energies[first_test:], fitness[first_test:])[0]
    is_met = min(found[:2]) >= LATTICE_LIKELIHOOD
    return [
        ["Lattice proteins, test log-likelihood a site", both_ways(*found), f"{LATTICE_LIKELIHOOD}: {verdict(is_met)}"],
        ["Lattice proteins, Spearman with the true fitness of the test rows", f"{correlation:.3f}"],
        ["Lattice proteins, training", f"{seconds:.0f} s"],
    ]


def kunitz(bench: Bench) -> list[Row]:
    model, seconds = bench.train(bench.data / "kunitz.fasta.gz")
    bench.run("contacts", model, "--out", bench.work / "contacts.npy")
    scores = np.load(bench.work / "contacts.npy")
    pairs = np.triu_indices(len(scores), SEPARATION)
    is_contact = loadmat(bench.data / "kunitz-contacts.mat")["cm"][pairs] == CONTACT
    ranked = is_contact[np.argsort(-scores[pairs], kind="stable")]
    rows = []
    for count, published in PRECISIONS.items():
        precision = round(float(ranked[:count].mean()), 2)
        target = f"{published}: {verdict(precision >= published)}"
        rows.append([f"Kunitz, contact precision at {count} pairs", f"{precision:.2f}", target])
    return [*rows, ["Kunitz, training", f"{seconds:.0f} s", f"{MOST_SECONDS} s: {verdict(seconds < MOST_SECONDS)}"]]


def column(path: Path, name: str) -> list[float]:
    with path.open() as file:
        return [float(row[name]) for row in csv.DictReader(file)]


def lactamase(bench: Bench) -> list[Row]:
    data = bench.data / "blat.a2m.gz"
    mutants = bench.data / "blat-mutants.csv"
    scores = bench.work / "scores.csv"
    model, seconds = bench.train(data)
    bench.run("mutations", model, "--reference", data, "--variants", mutants, "--out", scores)
    correlation = spearmanr(column(scores, "score"), column(mutants, "log_fitness"))[0]
    target = f"{LEAST_CORRELATION:.2f}: {verdict(correlation >= LEAST_CORRELATION)}"
    return [["β-lactamase mutants, Spearman", f"{correlation:.3f}", target], ["β-lactamase, training", f"{seconds:.0f} s"]]


def rna(bench: Bench) -> list[Row]:
    """Every fifth sequence is a test sequence."""
    rnas = sequences(bench.data / "rf00379.fasta.gz")
    train, test = bench.work / "train.fasta", bench.work / "test.fasta"
    records = [f">{number}\n{sequence}\n" for number, sequence in enumerate(rnas, 1)]
    train.write_text("".join(record for number, record in enumerate(records, 1) if number % 5))
    test.write_text("".join(records[4::5]))
    model, seconds = bench.train(train)
    found = bench.likelihoods(model, test, len(rnas[0]))
    return [["RF00379, test log-likelihood a site", both_ways(*found)], ["RF00379, training", f"{seconds:.0f} s"]]


def own_step(bench: Bench, data: Path, threads: int) -> float:
    """The seconds include the measure after each epoch."""
    flags = ["--preset", "plain", "--identity", 0, "--sampler", "pcd", "--gauge", "zero-sum", "--epochs", OWN_EPOCHS]
    flags += ["--hidden", HIDDEN, "--batch-size", BATCH, "--learning-rate", RATE, "--threads", threads]
    with tempfile.TemporaryDirectory() as folder:
        report = bench.program.run("train", data, *flags, "--out", folder)
    return float(report["seconds"] / report["steps"])


def peer_step(bench: Bench, letters: Path, threads: int) -> float:
    flags = ["--hidden", HIDDEN, "--batch", BATCH, "--rate", RATE, "--steps", PEER_STEPS, "--threads", threads]
    command = [bench.python, Path(__file__).with_name("potts_peer.py"), letters, *flags]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(UNSET)} | SET
    done = subprocess.run(list(map(str, command)), check=False, capture_output=True, text=True, env=environment)
    if done.returncode != 0:
        raise Failed(f"{done.stderr}\n{bench.python} cannot run rbms; see benchmarks/environment.yml")
    return float(done.stdout.splitlines()[-1])


def speed(bench: Bench) -> list[Row]:
    """The two take turns. Each is judged at its best number of threads."""
    data = bench.data / "kunitz.fasta.gz"
    np.save(bench.work / "letters.npy", letters(data))
    own: dict[int, list[float]] = {threads: [] for threads in bench.threads}
    peer: dict[int, list[float]] = {threads: [] for threads in bench.threads}
    for _ in range(ROUNDS):
        for threads in bench.threads:
            own[threads].append(own_step(bench, data, threads))
            peer[threads].append(peer_step(bench, bench.work / "letters.npy", threads))
    rows = [
        [f"A PCD step in µs, threads: {threads}", f"{spread(own[threads])}; rbms {spread(peer[threads])}"]
        for threads in bench.threads
    ]
    speedup = min(map(median, peer.values())) / min(map(median, own.values()))
    target = f"{LEAST_SPEEDUP}: {verdict(speedup >= LEAST_SPEEDUP)}"
    return [*rows, ["Times as fast as rbms", f"{speedup:.1f}", target]]


WORK: dict[str, Callable[[Bench], list[Row]]] = {each.__name__: each for each in (lattice, kunitz, lactamase, rna, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK), help="the work to do [default: all]")
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    default = Path(os.environ.get("RBM_DATA_DIR", ".")) / "sequences"
    parser.add_argument("--data", type=Path, default=default, help="the families' folder [default: RBM_DATA_DIR/sequences]")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has rbms [default: this one]")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1, help="the most threads [default: every core]")
    parser.add_argument("--flags", default="", help='for training, as in --flags="--hidden 100"; speed ignores them')
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        sys.exit(f"{arguments.data} is missing; name the folder with --data")
    program = Program.at_or_built(arguments.rbm, "flex")
    threads = sorted({1, arguments.threads})
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(program, arguments.data, Path(folder), arguments.python, threads, arguments.flags.split())
            try:
                rows = WORK[name](bench)
            except (Failed, OSError) as failure:
                sys.exit(str(failure))
        table([name, "result", "target"], rows)


if __name__ == "__main__":
    main()
