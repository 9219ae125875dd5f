"""Measures what pretraining does for deep nets on MNIST. It needs NumPy and SciPy."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import datasets
from deep import comparisons, penalties
from deep.runs import Lab
from program import Failed, Program

PARTS = {
    "all-labels": comparisons.all_labels,
    "few-labels": comparisons.few_labels,
    "autoencoder": comparisons.autoencoder,
    "penalties": penalties.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="may be repeated [default: all]")
    parser.add_argument("--out", type=Path, required=True, help="for the runs; finished ones are kept")
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    datasets.add_argument(parser)
    arguments = parser.parse_args()
    data = datasets.Datasets(arguments.data, arguments.out)
    os.environ["RBM_DATA_DIR"] = str(data.folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        lab = Lab(Program.at_or_built(arguments.rbm, "flex"), arguments.out, data, pool)
        for part in arguments.part or PARTS:
            print(f"## {part}\n", flush=True)
            PARTS[part](lab)


if __name__ == "__main__":
    try:
        main()
    except Failed as failure:
        sys.exit(str(failure))
