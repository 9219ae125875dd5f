"""Redoes the comparisons of Chen et al. (2015) on folders of pictures. It needs NumPy and Matplotlib."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chen import figures, schemes, tables
from chen.runs import Patches, Run
from program import Failed, Program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+", help="a folder for each set of pictures")
    parser.add_argument("--out", type=Path, required=True, help="for the runs and figures; finished runs are kept")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    arguments = parser.parse_args()
    names = [pictures.resolve().name for pictures in arguments.pictures]
    if arguments.seeds < 1 or len(set(names)) < len(names):
        parser.error("give at least one seed, and folders of different names")
    program, seeds = Program.at_or_built(arguments.rbm, "flex"), range(arguments.seeds)

    sets = [Patches(name, arguments.out / name) for name in names]
    for patches, pictures in zip(sets, arguments.pictures):
        patches.cut(program, pictures)
    runs = [Run(patches, scheme, seed) for seed in seeds for patches in sets for scheme in schemes.ALL]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, _ in enumerate(pool.map(lambda run: run.finish(program), runs), 1):
            print(f"{done} of {len(runs)} runs", file=sys.stderr)

    for patches in sets:
        tables.comparison(patches, seeds)
        figures.filters(program, patches, arguments.out / f"{patches.name}.png")
    tables.by_seed(sets, seeds)
    figures.curves(sets, seeds, arguments.out / "curves.png")
    figures.activations(program, sets, arguments.out / "activations.png")


if __name__ == "__main__":
    try:
        main()
    except Failed as failure:
        sys.exit(str(failure))
