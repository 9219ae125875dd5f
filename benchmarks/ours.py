"""Times `rbm` on a job."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from jobs import Anneal, Family, Job, Persist, Result, Train, Transform
from model import HIDDEN, Model
from program import Program

# As in crates/burn-rbm/src/likelihood: `TRIALS` in annealing.rs and `STRETCHES` in ladder.rs.
TRIALS = (20, 10)
STRETCHES = 32


def measure(program: Program, job: Job, threads: int) -> Result:
    match job:
        case Train():
            return train(program, job, threads)
        case Anneal():
            return anneal(program, job, threads)
        case Transform():
            return transform(program, job, threads)
        case Persist():
            return persist(program, job, threads)
        case Family():
            return family(program, job, threads)


def timed(program: Program, *arguments: object) -> tuple[float, dict[str, Any]]:
    start = time.perf_counter()
    report = program.run(*arguments)
    return time.perf_counter() - start, report


def train(program: Program, job: Train, threads: int) -> Result:
    penalties = [f"--regularizer={name}={value}" for name, value in vars(job.penalties).items() if value]
    settings = ["--preset", "plain", "--batch-size", job.batch, "--epochs", 1, *penalties, *job.flags.split()]
    with tempfile.TemporaryDirectory() as folder:
        report = program.run("train", job.data, *settings, "--threads", threads, "--out", folder)
        model = program.export(Path(folder))
    data = np.load(job.data, mmap_mode="r")
    assert report["steps"] == len(data) // job.batch and report["hidden"] == HIDDEN
    rows = data[-500:]
    # The program divides image bytes by 255.
    return Result(report["seconds"], report["steps"], model.squared_error(rows / max(1, rows.max())))


def pcd(program: Program, job: Persist | Family, threads: int, data: Path, *flags: object) -> Result:
    settings = ["--preset", "plain", "--sampler", "pcd", "--batch-size", job.batch, "--gibbs-steps", job.gibbs_steps]
    settings += ["--learning-rate", job.rate, "--threads", threads, *flags]
    rows = len(np.load(job.data, mmap_mode="r"))
    with tempfile.TemporaryDirectory() as folder:
        report = program.run("train", data, *settings, "--out", folder)
        figures = program.run("evaluate", folder, data, "--rows", f"{rows - 500}..{rows}")
    return Result(report["seconds"], report["steps"], figures["squared_error"])


def persist(program: Program, job: Persist, threads: int) -> Result:
    return pcd(program, job, threads, job.data, "--init", job.run, "--epochs", 1)


def family(program: Program, job: Family, threads: int) -> Result:
    units = ["--hidden-units", "drelu", "--hidden", job.hidden]
    return pcd(program, job, threads, job.fasta, *units, "--epochs", job.epochs)


def annealing_steps(temperatures: int) -> int:
    """Both directions of the trial runs and of the run that counts."""
    return 2 * (temperatures + sum(temperatures // share // STRETCHES * STRETCHES for share in TRIALS))


def anneal(program: Program, job: Anneal, threads: int) -> Result:
    """A long run less a short one, so that loading and the other measures cancel."""
    command = ["evaluate", job.run, job.data, "--likelihood", "--method", "ais", "--chains", job.chains]
    command += ["--rows", f"0..{job.chains}", "--threads", threads, "--temperatures"]
    short, _ = timed(program, *command, STRETCHES)
    long, report = timed(program, *command, job.temperatures)
    return Result(long - short, annealing_steps(job.temperatures) - annealing_steps(STRETCHES), report["log_z"])


def transform(program: Program, job: Transform, threads: int) -> Result:
    seconds, _ = timed(program, "transform", job.run, job.data, "--out", job.out, "--threads", threads)
    error = Model.load(job.arrays).feature_error(job.data, job.out)
    job.out.unlink()
    return Result(seconds, 1, error)
