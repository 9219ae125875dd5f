"""Times `rbm` and its peers by turns on the same data, and prints Markdown tables.

    python benchmarks/compare.py --data FOLDER --backends flex,ndarray

The model is 784 × 500 in float32. The data is MNIST thresholded at 0.5 unless a row says otherwise;
the real-valued rows are 0.9 × the grey pixels plus uniform noise from 0.01 to 0.09. Each contender
runs with its best thread count, and a peer with its best BLAS. Run it on a quiet machine, with TMPDIR
on the disk that `transform` should write to. The rows `fit` and `fit-grey` need `burn_rbm` in the first
of the Pythons.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

import datasets
import floor
import peers
import report
from jobs import Fit
from program import Program
from rows import ROWS
from turns import contenders, estimators, thread_counts
from workers import Worker


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    datasets.add_argument(parser)
    parser.add_argument("--program", type=Path, help="a built `rbm` [default: build one]")
    parser.add_argument("--backends", default="flex", help="the ratios are to the first [default: flex]")
    parser.add_argument("--pythons", default=sys.executable, help="one for each BLAS to try [default: this one]")
    parser.add_argument("--only", default=",".join(ROWS), metavar="ROW,...", help=f"some of: {', '.join(ROWS)}")
    parser.add_argument("--rounds", type=int, default=5, help="[default: 5]")
    parser.add_argument("--skip-peers", action="store_true", help="time only `rbm`")
    parser.add_argument("--check", action="store_true", help="test the hand-written loops, and time nothing")
    options = parser.parse_args()
    if unknown := set(options.only.split(",")) - set(ROWS):
        parser.error(f"no row is named {', '.join(sorted(unknown))}; there are {', '.join(ROWS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def compare(options: argparse.Namespace, data: datasets.Datasets, workers: list[Worker]) -> bool:
    """Whether every contender ran."""
    built = Program.at_or_built(options.program, options.backends)
    programs = [replace(built, backend=backend) for backend in options.backends.split(",")]
    races = []
    for row in (ROWS[name] for name in options.only.split(",")):
        job = row.job(data, programs[0])
        rivals = workers if row.target and not options.skip_peers else []
        found = estimators(job, workers, rivals) if isinstance(job, Fit) else contenders(job, programs, rivals)
        races.append(report.Race(row, job, found))
    compared = [race for race in races if race.row.target]
    floors = [floor.of(race.job) for race in compared]

    rate = 0.0
    for done in range(options.rounds):
        rate = max(rate, *(worker.call("sgemm_rate", thread_counts()[-1]) for worker in workers))
        for race in races:
            print(f"round {done + 1} of {options.rounds}: {race.row.title}", file=sys.stderr)
            for contender in race.contenders:
                contender.take_turn()

    print(f"Times are the median of the rounds ({options.rounds}), and their range.", end=" ")
    print(f"The floors are at the best sgemm rate seen, {rate / 1e9:.0f} GFLOP/s on {thread_counts()[-1]} threads.\n")
    # The rows of the Python package have other contenders of ours, and so a table of their own.
    for is_python in (False, True):
        if pairs := [pair for pair in zip(compared, floors) if isinstance(pair[0].job, Fit) == is_python]:
            report.summary(*map(list, zip(*pairs)), rate)
    for race, its_floor in zip(compared, floors):
        report.details(race, its_floor, rate)
    if others := [race for race in races if not race.row.target]:
        report.settings(others)
    if compared and not options.skip_peers:
        print("## The peers\n", peers.NOTES, *(f"- {worker.libraries}" for worker in workers), sep="\n")
    return not any(contender.failure for race in races for contender in race.contenders)


def main() -> None:
    options = arguments()
    if options.check:
        import check

        return check.main()
    with ExitStack() as stack:
        # Idle BLAS threads of this process would spin while a contender is timed.
        stack.enter_context(threadpool_limits(1))
        data = datasets.Datasets(options.data, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        workers = [stack.enter_context(closing(Worker(python))) for python in options.pythons.split(",")]
        if not compare(options, data, workers):
            raise SystemExit("some contenders failed")


if __name__ == "__main__":
    main()
