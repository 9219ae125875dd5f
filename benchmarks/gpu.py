"""Tests `rbm` on a GPU, and times its training beside PyTorch's, eager and compiled.

    python benchmarks/gpu.py --data FOLDER

It needs NumPy, SciPy and a PyTorch built for CUDA or MPS. CD-1 runs on made-up data, and with --data PCD-100 runs on
the Kunitz family too. The first epoch, which compiles the kernels, does not count. To try the script without a GPU:

    python benchmarks/gpu.py --backend flex --torch-device cpu --skip-tests --sizes 64x10 --steps 50
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch

import datasets
from jobs import Family
from markdown import spread, table, verdict
from model import RATE, Model, Penalties
from peers import torch_drelu
from peers.torch_loop import Trainer
from program import REPOSITORY, Failed, Program, epoch_step_seconds

# `rbm` keeps up to 1 GiB of data on the device.
MOST_ROWS = 1 << 18

# The fastest peer's time ÷ ours.
TARGET = 2

# The seconds of a step in each epoch, and the trained model's squared error.
Run = tuple[list[float], float]


def digit_like(rows: int) -> np.ndarray:
    """Noisy copies of a hundred patterns, with MNIST's width and about its density."""
    random = np.random.default_rng(0)
    patterns = random.random((100, 784)) < 0.12
    flips = random.integers(100, size=(rows, 784), dtype=np.uint8) < 2
    return (patterns[random.integers(100, size=rows)] ^ flips).view(np.uint8)


def ours(program: Program, data: np.ndarray, hidden: int, batch: int, epochs: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path, run = Path(folder, "data.npy"), Path(folder, "run")
        np.save(path, data)
        program.run("train", path, "--preset", "plain", "--hidden", hidden, "--batch-size", batch, "--epochs", epochs, "--out", run)
        return epoch_step_seconds(run), program.export(run).squared_error(data)


def our_family(program: Program, job: Family) -> Run:
    settings = ["--preset", "plain", "--sampler", "pcd", "--hidden-units", "drelu", "--hidden", job.hidden]
    settings += ["--batch-size", job.batch, "--gibbs-steps", job.gibbs_steps, "--learning-rate", job.rate]
    with tempfile.TemporaryDirectory() as run:
        report = program.run("train", job.fasta, *settings, "--epochs", job.epochs, "--out", run)
        return epoch_step_seconds(Path(run)), report["train"]["squared_error"]


def pytorch_family(device: str, is_compiled: bool, job: Family) -> Run:
    letters, times = np.load(job.data), []
    with torch.device(device):
        trainer = torch_drelu.Trainer(letters, job)
    if is_compiled:
        trainer.sweep = torch.compile(trainer.sweep)
    steps = -(-len(letters) // job.batch)
    for _ in range(job.epochs):
        start = time.perf_counter()
        trainer.run(steps).weight[0, 0].item()
        times.append((time.perf_counter() - start) / steps)
    return times, trainer.squared_error(letters)


def as_graph(trainer: Trainer) -> Callable[[torch.Tensor], None]:
    """The step as a CUDA graph, which launches all its kernels at once."""
    indices, graph, side = trainer.batches()[0].clone(), torch.cuda.CUDAGraph(), torch.cuda.Stream()
    # cuBLAS must have set itself up before a capture, and on a stream other than the default.
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            trainer.step(indices)
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph):
        trainer.step(indices)

    def step(batch: torch.Tensor) -> None:
        indices.copy_(batch)
        graph.replay()

    return step


def eager(trainer: Trainer) -> Callable[[torch.Tensor], None]:
    return trainer.step


def compiled(trainer: Trainer) -> Callable[[torch.Tensor], None]:
    """The textbook step, which leaves the buffers and the fusing to the compiler."""
    weight, visible_bias, hidden_bias = trainer.weight, trainer.visible_bias, trainer.hidden_bias
    rate = RATE / trainer.batch

    @torch.compile
    def step(indices: torch.Tensor) -> None:
        rows = trainer.data[indices]
        probs = (rows @ weight + hidden_bias).sigmoid()
        hidden = (torch.rand_like(probs) < probs).float()
        samples = (torch.rand_like(rows) < (hidden @ weight.T + visible_bias).sigmoid()).float()
        sample_probs = (samples @ weight + hidden_bias).sigmoid()
        weight.add_(torch.cat([rows, samples]).T @ torch.cat([probs, -sample_probs]), alpha=rate)
        visible_bias.add_((rows - samples).sum(0), alpha=rate)
        hidden_bias.add_((probs - sample_probs).sum(0), alpha=rate)

    return step


@torch.inference_mode()
def pytorch(device: str, form: Callable[[Trainer], Callable[[torch.Tensor], None]], data: np.ndarray, hidden: int, batch: int, epochs: int) -> Run:
    trainer = Trainer(Model.fresh(data, hidden), data.astype(np.float32), batch, Penalties(), device)
    step, times = form(trainer), []
    for _ in range(epochs):
        start, batches = time.perf_counter(), trainer.batches()
        for indices in batches:
            step(indices)
        # Reading a value waits for the device, whatever its kind.
        trainer.weight[0, 0].item()
        times.append((time.perf_counter() - start) / len(batches))
    return times, trainer.model().squared_error(data)


def compare(title: str, contenders: dict[str, Callable[..., Run]], rounds: int, *work: object) -> None:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    errors = {}
    for _ in range(rounds):
        for name, train in contenders.items():
            epochs, errors[name] = train(*work)
            times[name] += epochs[1:]
    our_time, *peer_times = map(median, times.values())
    table(
        [title, "µs a step", "time ÷ ours", "squared error"],
        ([name, spread(each), f"{median(each) / our_time:.2f}", f"{errors[name]:.1f}"] for name, each in times.items()),
    )
    print(f"The target, {TARGET} times as fast: {verdict(TARGET * our_time <= min(peer_times))}.\n")


def sizes(text: str) -> list[tuple[int, int]]:
    return [(int(hidden), int(batch)) for hidden, batch in (size.split("x") for size in text.split(","))]


def main() -> None:
    found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    datasets.add_argument(parser)
    parser.add_argument("--chains", type=int, default=2000, help="on Kunitz [default: %(default)s]")
    parser.add_argument("--program", type=Path, help="a built `rbm` [default: build one]")
    parser.add_argument("--features", default="wgpu,autotune", help="to build with [default: %(default)s]")
    parser.add_argument("--backend", default="wgpu", help="[default: %(default)s]")
    parser.add_argument("--torch-device", default=found, help="[default: cuda or mps]")
    parser.add_argument("--skip-tests", action="store_true")
    parser.add_argument("--sizes", type=sizes, default="500x100,4096x1024", help="hidden units x batch [default: %(default)s]")
    parser.add_argument("--steps", type=int, default=500, help=f"in an epoch, of at most {MOST_ROWS} rows [default: %(default)s]")
    parser.add_argument("--epochs", type=int, default=3, help="timed in each round [default: %(default)s]")
    parser.add_argument("--rounds", type=int, default=3, help="[default: %(default)s]")
    options = parser.parse_args()
    if not (device := options.torch_device):
        parser.error("this PyTorch sees no GPU; install one built for CUDA or MPS, or name a --torch-device")
    if min(options.steps, options.epochs, options.rounds) < 1:
        parser.error("--steps, --epochs and --rounds must be at least 1")

    program = replace(Program.at_or_built(options.program, options.features), backend=options.backend)
    if not options.skip_tests:
        environment = os.environ | {"RBM_REQUIRE_WGPU": "1"}
        features = ",".join(f"burn-rbm/{feature}" for feature in options.features.split(","))
        if subprocess.run(["cargo", "test", "--workspace", "--features", features, "wgpu"], cwd=REPOSITORY, env=environment, stdout=2).returncode:
            raise SystemExit("the tests failed")

    # No TF32: both sides compute in float32.
    torch.set_float32_matmul_precision("highest")
    names = [f"`rbm`, {program.backend}", "PyTorch loop", "PyTorch, compiled"]
    contenders = dict(zip(names, [partial(ours, program), partial(pytorch, device, eager), partial(pytorch, device, compiled)]))
    on_family = dict(zip(names, [partial(our_family, program), *(partial(pytorch_family, device, each) for each in (False, True))]))
    if is_cuda := device.startswith("cuda"):
        torch.cuda.set_device(torch.device(device).index or 0)
        contenders["PyTorch, CUDA graph"] = partial(pytorch, device, as_graph)
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if is_cuda else device}.", end=" ")
    print("Times are the median of the epochs, and their range.\n")
    try:
        for hidden, batch in options.sizes:
            data = digit_like(min(options.steps, max(1, MOST_ROWS // batch)) * batch)
            compare(f"784 × {hidden}, batch {batch}", contenders, options.rounds, data, hidden, batch, 1 + options.epochs)
        if options.data:
            with tempfile.TemporaryDirectory() as scratch:
                files = datasets.Datasets(options.data, Path(scratch)).kunitz()
                job = Family(*files, batch=options.chains, gibbs_steps=100, epochs=1 + options.epochs)
                compare(f"Kunitz, PCD-100, {job.batch} chains", on_family, options.rounds, job)
    except Failed as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
