"""Times a training step of `rbm`, scikit-learn and a NumPy loop, by turns on the same data.

    python benchmarks/compare.py train-images-idx3-ubyte.gz

The data is the first 50,000 MNIST digits, thresholded at 0.5. Each contender runs with one thread
and with all, and its faster median counts. Run it on a quiet machine.
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_info, threadpool_limits

import peers

ROWS = 50_000


def build(features):
    """The path of a release build of `rbm`."""
    command = ["cargo", "build", "--release", "--message-format=json", "--features", features]
    output = subprocess.run(command, cwd=Path(__file__).parents[1], check=True, stdout=subprocess.PIPE)
    return [path for line in output.stdout.splitlines() if (path := json.loads(line).get("executable"))][-1]


def ours(program, backend):
    def train(data, epochs, threads):
        with tempfile.TemporaryDirectory() as folder:
            def rbm(*arguments):
                command = [program, *map(str, arguments), "--json", "--quiet", "--backend", backend]
                return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)

            np.save(Path(folder, "data.npy"), data.astype(np.uint8))
            run = rbm("train", "data.npy", "--preset", "plain", "--epochs", epochs, "--threads", threads, "--out", "run")
            assert run["steps"] == epochs * ROWS // peers.BATCH and run["hidden"] == peers.HIDDEN
            rbm("export", "run", "--out", "model.npz")
            with np.load(Path(folder, "model.npz")) as model:
                return run["seconds"], model["weight"], model["visible_bias"], model["hidden_bias"]

    return train


def peer(function):
    def train(data, epochs, threads):
        with threadpool_limits(threads):
            return function(data, epochs)

    return train


def squared_error(data, weight, visible_bias, hidden_bias):
    """Shows that each contender learned."""
    reconstruction = expit(expit(data @ weight + hidden_bias) @ weight.T + visible_bias)
    return ((reconstruction - data) ** 2).sum(1).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("images", type=Path, help="MNIST's gzipped training images")
    parser.add_argument("--backends", default="flex", help="separated by commas")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    pixels = np.frombuffer(gzip.decompress(options.images.read_bytes()), np.uint8, offset=16)
    data = (pixels.reshape(-1, 784)[:ROWS] > 127).astype(np.float32)
    program = build(options.backends)
    contenders = {f"rbm ({backend})": ours(program, backend) for backend in options.backends.split(",")}
    contenders |= {"NumPy loop": peer(peers.numpy_loop), "scikit-learn": peer(peers.scikit_learn)}
    thread_counts = sorted({1, os.cpu_count()})

    times, errors = {}, {}
    for _ in range(options.rounds):
        for name, train in contenders.items():
            for threads in thread_counts:
                seconds, *parameters = train(data, options.epochs, threads)
                times.setdefault((name, threads), []).append(1e6 * seconds * peers.BATCH / ROWS / options.epochs)
                errors[name] = squared_error(data[:2000], *parameters)

    medians = {key: statistics.median(values) for key, values in times.items()}
    best = {name: min(medians[name, threads] for threads in thread_counts) for name in contenders}
    libraries = [each for each in threadpool_info() if each["user_api"] == "blas"]
    print("BLAS:", ", ".join(f"{each['internal_api']} {each['version']} ({each.get('architecture')})" for each in libraries))
    print("µs a step: median (range), by threads")
    print(f"{'':<14}", *(f"{threads:>20}" for threads in thread_counts), "  times ours  squared error")
    for name in contenders:
        cells = (
            f"{medians[name, threads]:.0f} ({min(times[name, threads]):.0f}–{max(times[name, threads]):.0f})"
            for threads in thread_counts
        )
        ratio = best[name] / next(iter(best.values()))
        print(f"{name:<14}", *(f"{cell:>20}" for cell in cells), f"{ratio:>12.1f} {errors[name]:>14.1f}")


if __name__ == "__main__":
    main()
