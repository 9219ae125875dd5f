"""Prints the tables of docs/results/tomczak.md from its results file. It needs NumPy and Matplotlib."""

import argparse
import shutil
from pathlib import Path

from program import REPOSITORY, Program
from tomczak import figures, results, tables

KEPT = REPOSITORY / "docs" / "results" / "tomczak"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", type=Path, help="first replace the results with those in this sweep's folder")
    parser.add_argument("--draw", action="store_true", help="draw the two figures too")
    parser.add_argument("--rbm", type=Path, help="the program, for --sweep [default: built by cargo]")
    arguments = parser.parse_args()
    if arguments.sweep:
        shutil.copy(arguments.sweep / "results.csv", KEPT)
    winners = results.winners(KEPT / "results.csv")
    if arguments.sweep:
        figures.keep_filters(Program.at_or_built(arguments.rbm, "flex"), arguments.sweep, winners, KEPT / "filters.npz")
    tables.all_tables(winners)
    if arguments.draw:
        figures.filters(KEPT / "filters.npz", KEPT / "filters.png")
        figures.epochs(winners, KEPT / "epochs.png")


if __name__ == "__main__":
    main()
