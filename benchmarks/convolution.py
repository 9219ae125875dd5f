"""Times a convolutional CD-1 step beside a tight PyTorch loop, on MNIST. It needs NumPy, SciPy and PyTorch."""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import datasets
import numpy as np
import torch
from markdown import table
from program import Program, epoch_step_seconds
from torch.nn import functional
from turns import thread_counts

BATCH = 20
STEPS = 200
ROUNDS = 5
SIZE = 5
PLAIN = f"--preset plain --batch-size {BATCH} --learning-rate 0.05 --momentum 0.9 --epochs 3"


def block_probs(inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each unit's odds, and for each block their sum with those of none. No logit here overflows."""
    odds = inputs.exp_()
    return odds, functional.avg_pool2d(odds, 2, divisor_override=1).add_(1)


def torch_seconds(pictures: torch.Tensor, filters: int, layout: torch.memory_format) -> float:
    """The time of a step that does what ours does."""
    weight = (0.02 * torch.randn(filters, pictures.shape[1], SIZE, SIZE)).contiguous(memory_format=layout)
    parameters = [weight, torch.full((pictures.shape[1],), -2.0), torch.full((filters,), -3.0)]
    velocities = [torch.zeros_like(own) for own in parameters]
    batches = pictures.contiguous(memory_format=layout).split(BATCH)

    def up(visible: torch.Tensor) -> torch.Tensor:
        odds, sums = block_probs(functional.conv2d(visible, weight, parameters[2]))
        return odds.div_(functional.interpolate(sums, scale_factor=2))

    def draw(probs: torch.Tensor) -> torch.Tensor:
        states = torch.empty_like(probs)
        left = torch.rand_like(probs[:, :, ::2, ::2])
        for down, across in ((0, 0), (0, 1), (1, 0), (1, 1)):
            own = probs[:, :, down::2, across::2]
            states[:, :, down::2, across::2] = (left >= 0) & (left < own)
            left -= own
        return states

    start = 0.0
    for index, data in enumerate(batches):
        start = time.perf_counter() if index == 10 else start
        of_data = up(data)
        means = functional.conv_transpose2d(draw(of_data), weight, parameters[1]).sigmoid_()
        model = torch.rand_like(means).lt_(means)
        hidden = torch.cat([up(model), of_data.neg_()])
        places = of_data[:, 0].numel()
        of_weights = torch.nn.grad.conv2d_weight(torch.cat([model, data]), weight.shape, hidden)
        gradients = [of_weights / places, (model - data).mean((0, 2, 3)), hidden.sum((0, 2, 3)) / places]
        for parameter, velocity, gradient in zip(parameters, velocities, gradients):
            parameter.sub_(velocity.mul_(0.9).add_(gradient), alpha=0.05)
    return (time.perf_counter() - start) / (len(batches) - 10)


def peak_flops() -> float:
    """Those of a large dense product on all the cores."""
    torch.set_num_threads(thread_counts()[-1])
    square = torch.rand(2048, 2048)

    def once() -> float:
        start = time.perf_counter()
        square @ square
        return 2 * 2048**3 / (time.perf_counter() - start)

    # NumPy's BLAS may suit the processor better than PyTorch's.
    fastest = max(once() for _ in range(5))
    square = square.numpy()
    return max(fastest, *(once() for _ in range(5)))


def row(program: Program, folder: Path, pictures: np.ndarray, filters: int, peak: float) -> list[str]:
    np.save(data := folder / "pictures.npy", pictures)

    def ours(threads: int) -> float:
        shutil.rmtree(run := folder / "run", ignore_errors=True)
        flags = f"--conv {filters}x{SIZE} --visible bernoulli {PLAIN} --threads {threads}"
        program.run("pretrain", data, "--image-shape", "x".join(map(str, pictures.shape[1:])), *flags.split(), "--out", run)
        return median(epoch_step_seconds(run))

    def theirs(threads: int) -> float:
        torch.set_num_threads(threads)
        return min(torch_seconds(torch.from_numpy(pictures), filters, own) for own in (torch.contiguous_format, torch.channels_last))

    contenders: list[Callable[[int], float]] = [ours, theirs]
    rounds = [[min(map(contender, thread_counts())) for contender in contenders] for _ in range(ROUNDS)]
    times = [f"{1e6 * median(own):,.0f} ({1e6 * min(own):,.0f}–{1e6 * max(own):,.0f})" for own in zip(*rounds)]
    _, channels, side, _ = pictures.shape
    # A step has five products: two up, one down, and two for the gradient.
    flops = 5 * 2 * BATCH * (side + 1 - SIZE) ** 2 * channels * SIZE**2 * filters
    return [f"{filters} filters on {channels} × {side} × {side}", f"{1e6 * flops / peak:,.0f}", *times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rbm", type=Path, help="the program [default: built by cargo]")
    datasets.add_argument(parser)
    arguments = parser.parse_args()
    program = Program.at_or_built(arguments.rbm, "flex")
    with tempfile.TemporaryDirectory() as name, torch.inference_mode():
        folder = Path(name)
        pixels = datasets.Datasets(arguments.data, folder).pixels[: BATCH * STEPS].reshape(-1, 1, 28, 28) / np.float32(255)
        np.save(folder / "digits.npy", pixels)
        program.run("pretrain", folder / "digits.npy", "--conv", f"32x{SIZE}", "--out", folder / "lower")
        program.run("transform", folder / "lower", folder / "digits.npy", "--out", folder / "pooled.npy")
        pooled = np.load(folder / "pooled.npy").reshape(-1, 32, 12, 12)
        peak = peak_flops()
        rows = [row(program, folder, pixels, 32, peak), row(program, folder, pooled, 64, peak)]
    table([f"µs a step at batch {BATCH}", f"five dense products at {peak / 1e9:.0f} GFLOP/s", "rbm", f"PyTorch {torch.__version__}"], rows)


if __name__ == "__main__":
    main()
