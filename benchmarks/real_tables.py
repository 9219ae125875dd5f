"""Measures the defaults on tables with gaps, with counts and with rare words. It needs scikit-learn."""

import argparse
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from markdown import table
from program import Failed, Program
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

SETS: dict[str, Callable[..., tuple[np.ndarray, np.ndarray]]] = {
    "Wine": load_wine,
    "Breast cancer": load_breast_cancer,
    "Diabetes": load_diabetes,
    "Digits": load_digits,
}
HIDDEN_SHARE = 0.2
WORDS = 5000
TEXTS = 5000
# The chance that a text has each of its own class's ten rare words.
RARE_CHANCES = (0.03, 0.12)


def save(path: Path, rows: np.ndarray) -> Path:
    header = ",".join(f"c{column}" for column in range(rows.shape[1]))
    np.savetxt(path, rows, fmt="%.7g", delimiter=",", header=header, comments="")
    return path


def imputation_errors(program: Program, folder: Path, whole: np.ndarray, seed: int) -> list[float]:
    """Ours, and those of the two peers on standardized columns. Each is in column deviations."""
    hidden = np.random.default_rng(seed).random(whole.shape) < HIDDEN_SHARE
    given = np.where(hidden, np.nan, whole)
    data = save(folder / "gaps.csv", given)
    program.run("train", data, "--preset", "generative", "--seed", seed, "--out", folder / "run")
    program.run("impute", folder / "run", data, "--out", folder / "filled.npy")

    centres, scales = np.nanmean(given, axis=0), np.nanstd(given, axis=0)
    scales[scales == 0] = 1
    peers = [KNNImputer(), IterativeImputer(random_state=seed)]
    filled = [np.load(folder / "filled.npy")]
    filled += [peer.fit_transform((given - centres) / scales) * scales + centres for peer in peers]
    deviations = np.where(whole.std(axis=0) > 0, whole.std(axis=0), 1)
    return [float(np.sqrt(np.mean(((rows - whole) / deviations)[hidden] ** 2))) for rows in filled]


def imputation(program: Program, seeds: range) -> Iterator[list[str]]:
    for name, load in SETS.items():
        found = []
        for seed in seeds:
            with tempfile.TemporaryDirectory() as folder:
                found.append(imputation_errors(program, Path(folder), load(return_X_y=True)[0], seed))
        yield [name, *(f"{mean(errors):.3f}" for errors in zip(*found))]


def counts(program: Program, seed: int) -> Iterator[list[str]]:
    """80 overdispersed counts in 200 rows of three kinds, of which every fifth is held out."""
    generator = np.random.default_rng(seed)
    kinds = generator.lognormal(1, 0.7, (3, 80))
    rows = generator.poisson(kinds[np.arange(200) % 3] * generator.gamma(4, 0.3, (200, 80)))
    is_test = np.arange(200) % 5 == 4
    for flags in ("", "--preset generative", "--visible gaussian --preset generative"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            program.run("train", save(folder / "train.csv", rows[~is_test]), *flags.split(), "--out", folder / "run")
            found = program.run("evaluate", folder / "run", save(folder / "test.csv", rows[is_test]), "--likelihood")
        reverse = (found["annealing"] or {}).get("reverse_log_likelihood", found["log_likelihood"])
        figures = (found["log_likelihood"], reverse, found["baseline_log_likelihood"])
        yield [flags or "none", *(f"{figure:.1f}" for figure in figures)]


def bags(chance: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Texts on ten topics. Their two classes have nothing to do with the topics, and show in 20 rare words."""
    generator = np.random.default_rng(seed)
    topics = generator.gamma(0.5, 2, (10, WORDS)) / (np.arange(WORDS) + 10)
    topics /= topics.sum(axis=1, keepdims=True)
    labels = generator.integers(0, 2, 2 * TEXTS)
    texts = generator.random((2 * TEXTS, WORDS)) < 1 - np.exp(-60 * topics[generator.integers(0, 10, 2 * TEXTS)])
    for label in range(2):
        chances = np.where(labels == label, chance, 0.002)[:, None]
        texts[:, 3000 + 10 * label : 3010 + 10 * label] = generator.random((2 * TEXTS, 10)) < chances
    return texts.astype(np.uint8), labels


def probe(program: Program, name: str, *data: object) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        found = program.run("train", *data, "--out", Path(folder) / "run")["probe"]
    return [name, *(f"{100 * found[inputs]['test_error']:.2f}%" for inputs in ("features", "raw"))]


def words(program: Program, seed: int) -> Iterator[list[str]]:
    yield probe(program, "`newsgroups`", "newsgroups:train")
    for chance in RARE_CHANCES:
        with tempfile.TemporaryDirectory() as name:
            parts = [part for whole in bags(chance, seed) for part in np.split(whole, 2)]
            files = [Path(name) / f"{index}.npy" for index in range(4)]
            for file, part in zip(files, parts):
                np.save(file, part)
            train, test, labels, test_labels = files
            flags = ("--labels", labels, "--test", test, "--test-labels", test_labels)
            yield probe(program, f"Made-up texts, each rare word in {100 * chance:.0f}% of its class", train, *flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    parser.add_argument("--part", choices=["gaps", "counts", "words"], help="one table [default: all]")
    parser.add_argument("--first-seed", type=int, default=0, help="of the made-up data and the gaps [default: 0]")
    arguments = parser.parse_args()
    program = Program.at_or_built(arguments.rbm, "flex")
    seed = arguments.first_seed
    warnings.simplefilter("ignore", ConvergenceWarning)
    parts = {
        "gaps": (["data", "rbm", "KNNImputer", "IterativeImputer"], imputation(program, range(seed, seed + 5))),
        "counts": (["flags", "forward", "reverse", "independent columns"], counts(program, seed)),
        "words": (["data", "error on features", "on inputs"], words(program, seed)),
    }
    try:
        for name, (header, rows) in parts.items():
            if arguments.part in (None, name):
                table(header, rows)
    except Failed as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
