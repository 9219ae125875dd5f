"""The pictures of the comparison."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from program import Program

from . import schemes
from .runs import Patches, Run

COLOURS = ("#999999", "#e69f00", "#009e73", "#56b4e9", "#0072b2", "#d55e00", "#cc79a7")
CURVES = {
    "squared_error": "squared reconstruction error",
    "tof": "TOF, on the model's own groups",
    "weight_sparseness": "Hoyer sparseness of the weights",
}


def sheet(tiles: np.ndarray, frame: float) -> np.ndarray:
    """One picture of tiles given as lines × columns × height × width, parted by pixels of the value `frame`."""
    framed = np.pad(tiles, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=frame)
    return np.block([list(line) for line in framed])


def mosaic(weights: np.ndarray) -> np.ndarray:
    """The 256 filters in their order, 16 a line. Those that are not live keep a live one's scale."""
    norms, peaks = np.linalg.norm(weights, axis=0), np.abs(weights).max(axis=0)
    tiles = (weights / np.maximum(peaks, peaks[norms > norms.max() / 4].min())).T.reshape(16, 16, 14, 14)
    return sheet(tiles, frame=1)


def save_grey(figure: Figure, path: Path) -> None:
    """In a third of the bytes that colour takes."""
    figure.savefig(path)
    Image.open(path).convert("L").save(path, optimize=True)


def filters(program: Program, patches: Patches, path: Path) -> None:
    shown, side, title = (*schemes.MODELS, schemes.NO_TOF, schemes.TWO_PENALTIES), 480, 36
    width, height = 3 * (side + 10), 2 * (side + title)
    figure = Figure(figsize=(width / 100, height / 100), dpi=100)
    for index, scheme in enumerate(shown):
        left, bottom = 5 + index % 3 * (side + 10), (1 - index // 3) * (side + title)
        pixels = mosaic(program.export(Run(patches, scheme, 0).folder).weight).repeat(2, 0).repeat(2, 1)
        figure.figimage(pixels, left, bottom, cmap="gray", vmin=-1, vmax=1)
        figure.text(left / width, (bottom + side + 8) / height, scheme.title, size=14)
    save_grey(figure, path)


def curves(sets: list[Patches], seeds: range, path: Path) -> None:
    figure = Figure(figsize=(13, 3.8 * len(sets)), layout="constrained")
    for row, patches in zip(figure.subplots(len(sets), len(CURVES), squeeze=False), sets):
        for axes, (column, label) in zip(row, CURVES.items()):
            for scheme, colour in zip(schemes.TRAINABLE, COLOURS):
                runs = [run for seed in seeds if (run := Run(patches, scheme, seed)).figures()]
                if runs:
                    steps, values = runs[0].history("steps"), np.array([run.history(column) for run in runs])
                    axes.plot(steps, values.mean(axis=0), color=colour, label=scheme.title)
                    axes.fill_between(steps, values.min(axis=0), values.max(axis=0), color=colour, alpha=0.2, lw=0)
            axes.set(xlabel="iterations", ylabel=label, title=patches.name, yscale="log" if column == "tof" else "linear")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(COLOURS))
    figure.savefig(path, dpi=90)


def activations(program: Program, sets: list[Patches], path: Path) -> None:
    figure = Figure(figsize=(13, 2.6 * len(sets)), layout="constrained")
    for row, patches in zip(figure.subplots(len(sets), len(schemes.MODELS), sharey=True, squeeze=False), sets):
        for axes, scheme in zip(row, schemes.MODELS):
            folder = Run(patches, scheme, 0).folder
            program.run("transform", folder, patches.file("curves"), "--out", folder / "features.npy")
            probs = np.load(folder / "features.npy").ravel()
            axes.hist(probs, 50, (0, 1), weights=np.full(probs.size, 1 / probs.size), log=True, color=COLOURS[4])
            axes.set(title=f"{patches.name}: {scheme.title}", xlabel="hidden probability")
        row[0].set(ylabel="share")
    figure.savefig(path, dpi=90)
