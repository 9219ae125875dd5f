"""Measures the presets `generative` and `features`, and draws the guide's digits. It needs NumPy, SciPy and Pillow."""

import json
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import datasets
import numpy as np
import parts
from markdown import table
from PIL import Image
from program import Program

SEEDS = range(3)
HIDDEN_SHARE = 0.3


@dataclass(frozen=True)
class Lab:
    program: Program
    folder: Path
    data: datasets.Datasets

    def once(self, name: str, *arguments: object) -> dict[str, Any]:
        """A command's result and `wall` time, from an earlier call if there was one."""
        kept = self.folder / f"{name}.json"
        if not kept.exists():
            start = time.monotonic()
            result = self.program.run(*arguments)
            kept.write_text(json.dumps(result | {"wall": time.monotonic() - start}))
        return json.loads(kept.read_text())

    def train(self, name: str, data: object, flags: str) -> dict[str, Any]:
        if not (self.folder / f"{name}.json").exists():
            shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.once(name, "train", data, *flags.split(), "--out", self.folder / name)

    def generative(self, data: str, seed: int, threads: str = "") -> dict[str, Any]:
        return self.train(f"{data}-{seed}", f"{data}:train", f"--preset generative --no-probe --seed {seed} {threads}")

    def likelihood(self, name: str, data: object) -> dict[str, Any]:
        return self.once(f"{name}-likelihood", "evaluate", self.folder / name, data, "--likelihood")


def by_seed(values: list[float], unit: str = "") -> list[str]:
    return [" / ".join(f"{value:.2f}{unit}" for value in values), f"{mean(values):.2f}{unit}"]


def each_seed(run: Callable[[int, str], Any]) -> list[Any]:
    """The first has the machine to itself, and is the one to time. The weights do not depend on the threads."""
    first = run(SEEDS[0], "")
    with ThreadPoolExecutor() as pool:
        return [first, *pool.map(lambda seed: run(seed, "--threads 1"), SEEDS[1:])]


def likelihoods(lab: Lab) -> None:
    def row(data: str) -> list[str]:
        seconds = each_seed(partial(lab.generative, data))[0]["wall"]
        found = [lab.likelihood(f"{data}-{seed}", f"{data}:test") for seed in SEEDS]
        forward = [each["log_likelihood"] for each in found]
        reverse = [each["annealing"]["reverse_log_likelihood"] for each in found]
        return [data, *by_seed(forward), *by_seed(reverse), f"{seconds:.0f} s"]

    table(["data", "forward", "mean", "reverse", "mean", "run"], map(row, ["newsgroups", "caltech", "mnist"]))


def features(lab: Lab) -> None:
    def row(data: str) -> list[str]:
        runs = each_seed(lambda seed, threads: lab.train(f"{data}-features-{seed}", f"{data}:train", f"--seed {seed} {threads}"))
        errors = [100 * run["probe"]["features"]["test_error"] for run in runs]
        raw = f"{100 * runs[0]['probe']['raw']['test_error']:.2f}%"
        return [data, *by_seed(errors, "%"), raw, *(f"{runs[0][key]:.0f} s" for key in ("seconds", "wall"))]

    table(["data", "test error", "mean", "on pixels", "training", "run"], map(row, ["caltech", "mnist"]))


def exact(lab: Lab) -> None:
    splits = {"train": lab.data.pixels[: datasets.TRAINING_ROWS], "test": lab.data.test_pixels}

    def row(ink: int) -> list[str]:
        train, test = (lab.data.save(f"{part}-{ink}", ((pixels > 127) == ink).view(np.uint8)) for part, pixels in splits.items())

        def measure(seed: int) -> float:
            lab.train(name := f"small-{ink}-{seed}", train, f"--preset generative --hidden 16 --seed {seed} --threads 1")
            return lab.likelihood(name, test)["log_likelihood"]

        return [str(ink), *by_seed([measure(seed) for seed in SEEDS])]

    with ThreadPoolExecutor() as pool:
        table(["ink is", "exact test log-likelihood", "mean"], pool.map(row, [1, 0]))


def fill(lab: Lab, seed: int, name: str, truth: np.ndarray, is_hidden: np.ndarray) -> np.ndarray:
    lab.generative("mnist", seed)
    gaps, out = lab.data.save(name, np.where(is_hidden, np.nan, truth).astype(np.float32)), lab.folder / f"{name}-{seed}.npy"
    lab.once(out.stem, "impute", lab.folder / f"mnist-{seed}", gaps, "--out", out)
    return np.load(out)


def imputation(lab: Lab) -> None:
    truth = lab.data.test_pixels > 127
    is_hidden = np.random.default_rng(0).random(truth.shape) < HIDDEN_SHARE
    commonest = (lab.data.pixels[: datasets.TRAINING_ROWS] > 127).mean(0) > 0.5
    errors = [100 * (fill(lab, seed, "scattered", truth, is_hidden) != truth)[is_hidden].mean() for seed in SEEDS]
    rows = [["`rbm impute`", *by_seed(errors, "%")], ["The commonest value", "", f"{100 * (commonest != truth)[is_hidden].mean():.2f}%"]]
    table(["filling", "wrong pixels", "mean"], rows)


def pictures(lab: Lab) -> None:
    """The first test digits, whole, with gaps and filled; and the first samples."""
    truth = lab.data.test_pixels[:20] > 127
    is_hidden = np.random.default_rng(0).random(truth.shape) < 0.7
    is_hidden[10:] = (np.arange(784) // 28 >= 11) & (np.arange(784) // 28 < 18)
    rows = np.stack([truth, truth, fill(lab, 0, "shown", truth, is_hidden)])[..., None] * np.full(3, 255)
    rows[1, is_hidden] = [70, 110, 190]
    sheet = rows.astype(np.uint8).reshape(3, 2, 10, 28, 28, 3).transpose(1, 0, 3, 2, 4, 5).reshape(6 * 28, 10 * 28, 3)
    Image.fromarray(sheet.repeat(2, 0).repeat(2, 1)).save(lab.folder / "filled.png", optimize=True)
    lab.program.run("sample", lab.folder / "mnist-0", "--count", 64, "--out", lab.folder / "samples.png")


if __name__ == "__main__":
    parts.run(__doc__, {part.__name__: part for part in (likelihoods, features, exact, imputation, pictures)}, Lab)
