"""Times PCD-25 on one and on two MPI ranks of one thread each, and models it on more machines."""

import argparse
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import datasets
import numpy as np
from markdown import spread, table, verdict
from program import Program, epoch_step_seconds, output

FLAGS = "--preset plain --hidden 500 --sampler pcd --gibbs-steps 25 --no-probe --threads 1"
BATCH = 1000
# Those of an epoch. A step gets faster as the model learns, so every run has as many.
STEPS = 50
LEAST_SPEED_UP = 1.6
MACHINES = (2, 4, 8, 16, 32, 64)
# The calls of a step that wait for all the ranks, beside the sum of the gradient.
SMALL_CALLS = 7
# Bytes a second, and seconds a message.
NETWORKS = {"10 Gbit/s, 30 µs": (1.25e9, 30e-6), "100 Gbit/s, 2 µs": (12.5e9, 2e-6)}


@dataclass(frozen=True)
class Step:
    seconds: float
    exchanged: float


def measure(program: Program, data: Path, ranks: int, batch: int) -> Step:
    """A step of the second epoch."""
    with tempfile.TemporaryDirectory() as name:
        run = Path(name) / "run"
        size = ["--batch-size", batch, "--rows", f"0..{STEPS * batch}", "--epochs", 2]
        flags = [*FLAGS.split(), *size, "--distributed", "--out", run]
        report = output(["mpirun", "-n", str(ranks), *program.command("train", data, *flags)])
        return Step(epoch_step_seconds(run)[-1], report.get("ranks", {}).get("bytes", 0) / report["steps"])


def modelled(compute: float, exchanged: float, machines: int, network: tuple[float, float]) -> float:
    """The seconds of a step. A sum by halving and doubling moves its bytes twice, in 2 log N messages."""
    bandwidth, latency = network
    messages = (2 + SMALL_CALLS) * math.log2(machines)
    return compute + 2 * exchanged * (1 - 1 / machines) / bandwidth + messages * latency


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rbm", type=Path, help="the program, with the feature mpi [default: built by cargo]")
    parser.add_argument("--rounds", type=int, default=3)
    datasets.add_argument(parser)
    arguments = parser.parse_args()
    program = Program.at_or_built(arguments.rbm, "mpi")
    with tempfile.TemporaryDirectory() as name:
        source = datasets.Datasets(arguments.data, Path(name))
        rows = (source.pixels[: datasets.TRAINING_ROWS] > 127).view(np.uint8)
        data = source.save("mnist", rows)
        rounds = [[measure(program, data, ranks, BATCH) for ranks in (1, 2)] for _ in range(arguments.rounds)]
        # One rank's part of a step on more machines is a step on fewer rows and chains.
        batches = {machines: math.ceil(BATCH / machines) for machines in MACHINES}
        part = {machines: measure(program, data, 1, batch).seconds for machines, batch in batches.items()}
    one, two = ([steps[index].seconds for steps in rounds] for index in range(2))
    exchanged = rounds[0][1].exchanged
    table(["ranks", "µs a step", "bytes a step"], [[1, spread(one), 0], [2, spread(two), f"{exchanged:,.0f}"]])
    speed_up = median(one) / median(two)
    print(f"Two ranks are {speed_up:.2f} times as fast: {verdict(speed_up >= LEAST_SPEED_UP)}\n")

    def row(machines: int) -> list[object]:
        times = (modelled(part[machines], exchanged, machines, network) for network in NETWORKS.values())
        return [machines, f"{1e6 * part[machines]:,.0f}", *(f"{median(one) / time:.1f}" for time in times)]

    table(["machines", "µs for one's rows", *(f"modelled speed-up at {name}" for name in NETWORKS)], map(row, MACHINES))


if __name__ == "__main__":
    main()
