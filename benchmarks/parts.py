"""The command line of a benchmark whose parts each print a table."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import datasets
from program import Failed, Program

Lab = TypeVar("Lab")


def run(description: str, parts: dict[str, Callable[[Lab], None]], lab: Callable[[Program, Path, datasets.Datasets], Lab]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--part", action="append", choices=parts, help="may be repeated [default: all]")
    parser.add_argument("--out", type=Path, required=True, help="for the runs; finished ones are kept")
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    datasets.add_argument(parser)
    arguments = parser.parse_args()
    data = datasets.Datasets(arguments.data, arguments.out)
    os.environ["RBM_DATA_DIR"] = str(data.folder)
    arguments.out.mkdir(parents=True, exist_ok=True)
    made = lab(Program.at_or_built(arguments.rbm, "flex"), arguments.out, data)
    try:
        for part in arguments.part or parts:
            print(f"## {part}\n", flush=True)
            parts[part](made)
    except Failed as failure:
        sys.exit(str(failure))
