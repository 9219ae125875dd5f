"""Whether Tomczak's penalties help a stack, at each of its depths."""

from statistics import mean, stdev

from markdown import table

from .comparisons import SEEDS, few
from .runs import Errors, Lab

STRENGTHS = {
    "entropy": [0.001, 0.01, 0.1],
    "reconstruction": [1e-07, 1e-06, 1e-05],
    "sparsity": [0.3, 1, 3],
}
SCHEMES = [[], ["entropy"], ["reconstruction"], ["entropy", "reconstruction"], ["sparsity"], [*STRENGTHS]]
DEPTHS = [1, 2, 3]
HEAD_ALONE = "--freeze 3 --epochs 10 --dropout 0 --input-dropout 0"


def errors(lab: Lab, strengths: dict[str, float], seed: int, flags: str) -> Errors:
    penalties = "".join(f" --regularizer {name}={strength}" for name, strength in strengths.items())
    return lab.tune(lab.stack(f"--hidden 500,500,500 --epochs 10 --seed {seed}{penalties}"), flags)


def tuned(depth: int, seed: int) -> str:
    return f"--depth {depth} {few(seed)} --epochs 100"


def compare(lab: Lab) -> None:
    trials = [(name, strength) for name, strengths in STRENGTHS.items() for strength in strengths]
    found = lab.pool.map(lambda trial: errors(lab, dict([trial]), 0, tuned(3, 0)).valid, trials)
    valid = dict(zip(trials, found))
    best = {name: min(strengths, key=lambda each: valid[name, each]) for name, strengths in STRENGTHS.items()}

    def row(scheme: list[str]) -> list[str]:
        strengths = {name: best[name] for name in scheme}
        tasks = [*([tuned(depth, seed) for seed in SEEDS] for depth in DEPTHS), [HEAD_ALONE] * len(SEEDS)]
        columns = [[100 * errors(lab, strengths, seed, task[seed]).test for seed in SEEDS] for task in tasks]
        title = ", ".join(f"`{name}={strength:g}`" for name, strength in strengths.items()) or "None"
        return [title, *map(summary, columns)]

    header = ["penalties", *(f"1,000 labels, depth {depth}" for depth in DEPTHS), "all labels, head alone"]
    table(header, lab.pool.map(row, SCHEMES))


def summary(errors: list[float]) -> str:
    return f"{mean(errors):.2f} ± {stdev(errors):.2f}" if max(errors) <= 100 else "diverged"
