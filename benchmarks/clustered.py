"""Measures `--preset generative` on clustered data and on the density benchmarks. It needs scikit-learn."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import parts
from generative import Lab
from markdown import table
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

GENERATIVE = "--preset generative"
SAMPLES = 4000
# Columns, the clusters' shares, and the chance that a bit differs from its cluster's.
MIXTURES = [
    (40, (0.7, 0.25, 0.05), 0.03),
    (100, (0.7, 0.25, 0.05), 0.05),
    (200, (0.4, 0.3, 0.2, 0.1), 0.05),
    (300, (0.3, 0.2, 0.15, 0.1, 0.1, 0.05, 0.05, 0.05), 0.1),
]
PUBLISHED = {"nltcs": -6.00, "dna": -79.06, "jester": -52.46, "accidents": -26.32}


def sample(lab: Lab, name: str, count: int = SAMPLES) -> Path:
    out = lab.folder / f"{name}-samples.npy"
    lab.once(out.stem, "sample", lab.folder / name, "--count", count, "--out", out)
    return out


def percents(shares: Sequence[float] | np.ndarray) -> str:
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def both_ways(lab: Lab, name: str, data: Path) -> str:
    found = lab.likelihood(name, data)
    reverse = found["annealing"] and f" / {found['annealing']['reverse_log_likelihood']:.2f}"
    return f"{found['log_likelihood']:.2f}{reverse or ''}"


def clouds(lab: Lab) -> None:
    """Two tight clouds on a line, 15 deviations apart."""
    generator = np.random.default_rng(0)
    points = generator.normal(50, 3, (2000, 2))
    points[:, 0] += generator.choice([-22.5, 22.5], len(points))
    train, test = lab.data.save("clouds", points[:1000]), lab.data.save("clouds-test", points[1000:])

    def row(flags: str) -> list[str]:
        name = f"clouds-{len(flags)}"
        seconds = lab.train(name, train, flags)["wall"]
        between = np.mean(abs(np.load(sample(lab, name))[:, 0] - 50) < 10)
        return [flags, both_ways(lab, name, test), f"{100 * between:.2f}%", f"{seconds:.0f} s"]

    table(["flags", "test log-likelihood", "samples between", "run"], map(row, ["", GENERATIVE]))


def mixtures(lab: Lab) -> None:
    def row(width: int, shares: Sequence[float], flip: float) -> list[object]:
        generator = np.random.default_rng(width)
        centres = generator.random((len(shares), width)) < 0.5
        kinds = generator.choice(len(shares), 4000, p=shares)
        rows = (centres[kinds] ^ (generator.random((len(kinds), width)) < flip)).view(np.uint8)
        name = f"mixture-{width}"
        train, test = lab.data.save(name, rows[:3000]), lab.data.save(f"{name}-test", rows[3000:])
        flips = (rows[3000:, None] != centres).sum(2)
        truth = np.log(np.exp(flips * np.log(flip) + (width - flips) * np.log1p(-flip)) @ shares).mean()

        seconds = lab.train(name, train, GENERATIVE)["wall"]
        nearest = (np.load(sample(lab, name))[:, None] != centres).sum(2).argmin(1)
        found = [np.bincount(own, minlength=len(shares)) / len(own) for own in (kinds[:3000], nearest)]

        lab.train(small := f"{name}-20", train, f"{GENERATIVE} --hidden 20")
        annealed = lab.once(f"{small}-ais", "evaluate", lab.folder / small, test, "--likelihood", "--method", "ais")
        error = annealed["log_z"] - lab.likelihood(small, test)["log_z"]
        likelihoods = [both_ways(lab, name, test), f"{truth:.2f}"]
        return [width, *map(percents, found), *likelihoods, f"{error:+.3f}", f"{seconds:.0f} s"]

    header = ["columns", "training rows", "samples", "test", "of the truth", "error of ln Z with 20 units", "run"]
    table(header, (row(*mixture) for mixture in MIXTURES))


def genomes(lab: Lab) -> None:
    with gzip.open(lab.data.source("genomes/805-snp.hapt.gz"), "rt") as lines:
        rows = np.array([line.split()[2:] for line in lines], dtype=np.uint8)
    rows = np.random.default_rng(0).permutation(rows)
    held = round(len(rows) / 5)
    sets = {"held-out": rows[:held], "training": rows[held:], "as-many": rows[held : 2 * held]}
    paths = {name: lab.data.save(f"genomes-{name}", own) for name, own in sets.items()}
    seconds = lab.train("genomes", paths["training"], GENERATIVE)["wall"]
    samples = sample(lab, "genomes")

    def accuracy(name: str) -> str:
        picture = ["--out", lab.folder / f"genomes-{name}.svg"]
        found = lab.once(f"genomes-{name}", "evaluate", lab.folder / "genomes", paths[name], "--samples", samples, *picture)
        return f"{found['samples']['adversarial_accuracy']:.3f}"

    components = PCA(4, random_state=0).fit(sets["training"])
    clusters = KMeans(5, n_init=10, random_state=0).fit(components.transform(sets["training"]))
    kinds = (clusters.predict(components.transform(own.astype(float))) for own in (sets["training"], np.load(samples)))
    shares = [percents(np.bincount(own, minlength=5) / len(own)) for own in kinds]
    row = [accuracy("held-out"), accuracy("as-many"), *shares, both_ways(lab, "genomes", paths["held-out"]), f"{seconds:.0f} s"]
    table(["against held-out rows", "against training rows", "clusters of those", "of the samples", "test", "run"], [row])


def density(lab: Lab) -> None:
    def row(name: str) -> list[str]:
        train, test = (lab.data.source(f"density/{name}.{split}.csv.gz") for split in ("train", "test"))
        seconds = lab.train(name, train, GENERATIVE)["wall"]
        return [name, both_ways(lab, name, test), f"{PUBLISHED[name]:.2f}", f"{seconds:.0f} s"]

    table(["data", "test log-likelihood", "best published", "run"], map(row, PUBLISHED))


if __name__ == "__main__":
    parts.run(__doc__, {part.__name__: part for part in (clouds, mixtures, genomes, density)}, Lab)
