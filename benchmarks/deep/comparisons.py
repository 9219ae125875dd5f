"""Pretrained networks beside the same from random weights."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
from datasets import TRAINING_ROWS
from markdown import table

from .runs import Lab
from .search import best_flags

CLASSIFIER = "--hidden 500,500,2000"
AUTOENCODER = "--hidden 1000,500,250,30 --centered --learning-rate 0.01 --epochs 8"
CONVOLUTIONS = "--conv 32x5,64x5"
PAIRINGS = [[("bernoulli", "sigmoid"), ("bernoulli", "relu")], [("relu", "relu")]]
SEEDS = range(3)
DROPOUT = [f"--dropout {hidden} --input-dropout {inputs}" for inputs in (0.2, 0.5) for hidden in (0.2, 0.5)]


@dataclass(frozen=True)
class Network:
    title: str
    flags: str
    first_rate: float

    def search(self, lab: Lab, stack: Path | None, task: str, options: list[str], first_rate: float) -> str:
        return best_flags(lambda flags: lab.tune(stack, f"{self.flags} {task} {flags}").valid, first_rate, options)


NETWORKS = [
    Network("Sigmoid, pretrained", "--activation sigmoid", 0.3),
    Network("Sigmoid, from random weights", "--activation sigmoid --from-scratch", 0.03),
    Network("ReLU, pretrained", "--activation relu", 0.1),
    Network("ReLU, from random weights", "--activation relu --from-scratch", 0.1),
]


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def few(seed: int) -> str:
    """Each seed has a thousand labels of its own."""
    return f"--rows {1000 * seed}..{1000 * (seed + 1)} --seed {seed}"


def all_labels(lab: Lab) -> None:
    stack, task = lab.stack(f"{CLASSIFIER} --seed 0"), "--epochs 30"

    def row(network: Network) -> list[str]:
        best = network.search(lab, stack, task, DROPOUT[:2], network.first_rate)
        errors = lab.tune(stack, f"{network.flags} {task} {best}")
        return [network.title, f"`{best}`", percent(errors.valid), percent(errors.test)]

    table(["network", "chosen", "validation error", "test error"], lab.pool.map(row, NETWORKS))


def few_labels(lab: Lab) -> None:
    stacks = list(lab.pool.map(lambda seed: lab.stack(f"{CLASSIFIER} --seed {seed}"), SEEDS))

    def row(network: Network) -> list[str]:
        best = network.search(lab, stacks[0], f"{few(0)} --epochs 150", DROPOUT, network.first_rate)
        errors = [lab.tune(stacks[seed], f"{network.flags} {few(seed)} --epochs 150 {best}").test for seed in SEEDS]
        return [network.title, f"`{best}`", " / ".join(map(percent, errors)), percent(mean(errors))]

    table(["network", "chosen", "test error by seed", "mean"], lab.pool.map(row, NETWORKS))


def convolutional(lab: Lab) -> None:
    stacks = list(lab.pool.map(lambda seed: lab.stack(f"{CONVOLUTIONS} --seed {seed}"), SEEDS))
    task = "--epochs 100 --batch-size 20"

    def row(network: Network) -> list[str]:
        best = network.search(lab, stacks[0], f"{few(0)} {task}", ["--dropout 0.2", "--dropout 0.5"], 0.03)
        errors = [lab.tune(stacks[seed], f"{network.flags} {few(seed)} {task} {best}").test for seed in SEEDS]
        return [network.title, f"`{best}`", " / ".join(map(percent, errors)), percent(mean(errors))]

    table(["network", "chosen", "test error by seed", "mean"], lab.pool.map(row, NETWORKS[2:]))


def pairings(lab: Lab) -> None:
    def row(units: str, activation: str) -> list[str]:
        stack = lab.stack(f"--hidden 500,500 --hidden-units {units} --rows 0..20000 --epochs 10")
        errors = [lab.tune(stack, f"--activation {activation} {rows}").valid for rows in ("--rows 0..1000", "--rows 0..20000 --epochs 15")]
        return [units, activation, *map(percent, errors)]

    binary, rectified = lab.pool.map(lambda pairs: [row(*pair) for pair in pairs], PAIRINGS)
    table(["hidden units", "activation", "validation error with 1,000 labels", "with 20,000"], [*binary, *rectified])


def autoencoder(lab: Lab) -> None:
    stack, task = lab.stack(f"{AUTOENCODER} --seed 0"), "--autoencoder --epochs 20"

    def row(network: Network) -> list[str]:
        best = network.search(lab, stack, task, [""], 0.01)
        return [network.title, f"`{best}`", f"{lab.tune(stack, f'{network.flags} {task} {best}').test:.2f}"]

    rows = [*lab.pool.map(row, NETWORKS[:2]), ["PCA, 30 components", "", f"{pca_error(lab, 30):.2f}"]]
    table(["model", "chosen", "squared test error, a picture"], rows)


def pca_error(lab: Lab, components: int) -> float:
    train = lab.data.pixels[:TRAINING_ROWS] / 255
    test = lab.data.test_pixels / 255 - train.mean(0)
    axes = np.linalg.eigh(np.cov(train.T))[1][:, -components:]
    return float(np.square(test - test @ axes @ axes.T).sum(1).mean())
