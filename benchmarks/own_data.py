"""Measures default features on scikit-learn's small tables, beside the inputs. It needs scikit-learn."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import numpy as np
from markdown import table, verdict
from program import Failed, Program
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

SETS: dict[str, Callable[..., tuple[np.ndarray, np.ndarray]]] = {
    "Iris": load_iris,
    "Wine": load_wine,
    "Breast cancer": load_breast_cancer,
    "Digits": load_digits,
}
SCALES = ("raw", "min-max")
TEST_SHARE = 0.3
MOST_LOSS = 3.0


def error(train: np.ndarray, test: np.ndarray, train_labels: np.ndarray, test_labels: np.ndarray) -> float:
    """In percent, of a logistic regression whose L2 weight is cross-validated on the training rows."""
    classifier = LogisticRegressionCV(Cs=np.logspace(-2, 3, 6), cv=3, max_iter=2000).fit(train, train_labels)
    return 100 * (1 - float(classifier.score(test, test_labels)))


def features(program: Program, train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / "train.csv", folder / "test.csv"]
        for file, rows in zip(files, (train, test)):
            np.savetxt(file, rows, fmt="%.6g", delimiter=",")
        program.run("train", files[0], "--out", folder / "run")
        for file in files:
            program.run("transform", folder / "run", file, "--out", file.with_suffix(".npy"))
        return [np.load(file.with_suffix(".npy")) for file in files]


def errors(program: Program, name: str, scale: str, seed: int) -> tuple[float, float]:
    """On the features and on the standardized inputs."""
    rows, labels = SETS[name](return_X_y=True)
    train, test, *parts = train_test_split(rows, labels, test_size=TEST_SHARE, stratify=labels, random_state=seed)
    if scale == "min-max":
        scaler = MinMaxScaler().fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
    standard = StandardScaler().fit(train)
    train_features, test_features = features(program, train, test)
    on_features = error(train_features, test_features, *parts)
    return on_features, error(standard.transform(train), standard.transform(test), *parts)


def row(program: Program, name: str, scale: str, seeds: range) -> list[str]:
    found = [errors(program, name, scale, seed) for seed in seeds]
    on_features, on_inputs = (mean(column) for column in zip(*found))
    return [name, scale, f"{on_features:.2f}%", f"{on_inputs:.2f}%", verdict(on_features <= on_inputs + MOST_LOSS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    parser.add_argument("--first-seed", type=int, default=0, help="of the five splits [default: 0]")
    arguments = parser.parse_args()
    program = Program.at_or_built(arguments.rbm, "flex")
    seeds = range(arguments.first_seed, arguments.first_seed + 5)
    try:
        rows = (row(program, name, scale, seeds) for name in SETS for scale in SCALES)
        table(["data", "values", "error on features", "on inputs", f"within {MOST_LOSS:.0f} points"], rows)
    except Failed as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
