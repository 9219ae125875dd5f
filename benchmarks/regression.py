"""Measures `rbm finetune` on quantities and on a rare class, beside scikit-learn's linear models."""

from statistics import mean

import numpy as np
import parts
from generative import Lab
from markdown import table
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEEDS = range(5)
STACK = ("--hidden", "32,32")

Rows = tuple[np.ndarray, np.ndarray]


def strength(seed: int) -> Rows:
    """A linear target with a noise of 0.5."""
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(600, 4))
    return inputs, 30 + 4 * inputs[:, 0] - 3 * inputs[:, 1] + generator.normal(0, 0.5, 600)


def diabetes(seed: int) -> Rows:
    inputs, targets = load_diabetes(return_X_y=True, scaled=False)
    order = np.random.default_rng(seed).permutation(len(targets))
    return inputs[order], targets[order]


def friedman(seed: int) -> Rows:
    """A target with a sine and a square, and a noise of 1."""
    inputs, targets = make_friedman1(1500, noise=1, random_state=seed)
    return inputs, targets


def rare(seed: int) -> Rows:
    """One row in 50 is a fault, in which the first three of ten sensors have three times their deviation."""
    generator = np.random.default_rng(seed)
    is_fault = generator.random(9000) < 0.02
    return generator.normal(size=(9000, 10)) * np.where(is_fault[:, None] & (np.arange(10) < 3), 3, 1), is_fault.view(np.uint8)


def tuned(lab: Lab, name: str, rows: Rows, *flags: str) -> dict:
    """The last third of the rows is for testing."""
    cut = 2 * len(rows[1]) // 3
    train, test = (lab.data.save(f"{name}-{part}", own) for part, own in zip(("train", "test"), np.split(np.column_stack(rows), [cut])))
    stack, labels = lab.folder / name, ("--label-column", "last")
    lab.once(name, "pretrain", train, *labels, *STACK, "--out", stack)
    network = "".join((name, "-network", *flags))
    return lab.once(network, "finetune", stack, train, *labels, "--test", test, *flags, "--out", lab.folder / network)


def quantities(lab: Lab) -> None:
    def errors(name: str, rows: Rows) -> list[float]:
        reports = [tuned(lab, name, rows), tuned(lab, name, rows, "--from-scratch")]
        found = [*(report["regressor"] for report in reports), reports[0]["linear"]["regressor"]]
        inputs, targets = rows
        cut = 2 * len(targets) // 3
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 4, 29))).fit(inputs[:cut], targets[:cut])
        return [*(own[0]["test"]["rmse"] for own in found), np.sqrt(np.mean((ridge.predict(inputs[cut:]) - targets[cut:]) ** 2))]

    rows = []
    for make in (strength, diabetes, friedman):
        columns = zip(*(errors(f"{make.__name__}-{seed}", make(seed)) for seed in SEEDS))
        rows.append([make.__name__, *(f"{mean(column):.3f}" for column in columns)])
    table(["data", "pretrained", "from random weights", "our ridge regression", "RidgeCV"], rows)


def rare_class(lab: Lab) -> None:
    def row(*flags: str) -> list[str]:
        tables = [tuned(lab, f"rare-{seed}", rare(seed), *flags)["classes"] for seed in SEEDS]
        figures = [[own["by_class"][1]["recall"], own["by_class"][1]["precision"] or 0, own["balanced_error"]] for own in tables]
        return [" ".join(flags), *(f"{100 * mean(column):.1f}%" for column in zip(*figures))]

    table(["flags", "recall of faults", "precision", "error with equal classes"], [row(), row("--class-weight", "balanced")])


if __name__ == "__main__":
    parts.run(__doc__, {"quantities": quantities, "rare-class": rare_class}, Lab)
