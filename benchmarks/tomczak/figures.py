"""Figures 1 and 2."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from chen.figures import save_grey, sheet
from program import Program

from .paper import DATA, SCHEMES
from .results import Winners

SHOWN = ("RBM", "RBM+itr+rc")
TILES, SIDE = 8, 28


def keep_filters(program: Program, sweep: Path, winners: Winners, path: Path) -> None:
    """For each scheme's first seed on MNIST: the visible bias, then the largest filters, as signed bytes."""
    tiles = {}
    for scheme in SHOWN:
        model = program.export(sweep / "runs" / winners[scheme, "MNIST"].runs[0]["run"])
        largest = np.argsort(-np.linalg.norm(model.weight, axis=0))[: TILES**2 - 1]
        rows = np.vstack([model.visible_bias - model.visible_bias.mean(), model.weight.T[largest]])
        tiles[scheme] = np.round(127 * rows / np.abs(rows).max(axis=1, keepdims=True)).astype("i1")
    np.savez_compressed(path, **tiles)


def filters(kept: Path, path: Path) -> None:
    figure = Figure(figsize=(9.6, 5.1), layout="constrained")
    for axes, (scheme, rows) in zip(figure.subplots(1, len(SHOWN)), np.load(kept).items()):
        pixels = sheet(rows.reshape(TILES, TILES, SIDE, SIDE), frame=127)
        axes.imshow(pixels, cmap="gray", vmin=-127, vmax=127, interpolation="nearest")
        axes.set_title(scheme)
        axes.set_axis_off()
    save_grey(figure, path)


def epochs(winners: Winners, path: Path) -> None:
    figure = Figure(figsize=(9.6, 4.2), layout="constrained")
    for axes, data in zip(figure.subplots(1, len(DATA), sharey=True), DATA):
        found = [winners[scheme, data] for scheme in SCHEMES]
        means, deviations = [each.mean("epochs_run") for each in found], [each.deviation("epochs_run") for each in found]
        axes.barh(list(SCHEMES), means, xerr=deviations, color=["0.8" if each.capped else "0.4" for each in found])
        axes.set(title=data, xlabel="epochs", ylim=(len(SCHEMES) - 0.4, -0.6))
    save_grey(figure, path)
