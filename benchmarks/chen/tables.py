"""The tables of the comparison."""

from statistics import mean, stdev

from markdown import table

from . import schemes
from .runs import Patches, Run

# A column's title, its figure, and its decimals.
COLUMNS = (
    ("live", lambda figures: figures["live_units"], 0),
    ("constant", lambda figures: figures["constant_units"], 0),
    ("redundant", lambda figures: figures["redundant_units"], 0),
    ("squared error", lambda figures: figures["squared_error"], 0),
    ("sparseness of P", lambda figures: figures["activation_sparseness"], 2),
    ("sparseness of W", lambda figures: figures["weight_sparseness"], 2),
    ("TOF", lambda figures: figures["tof"], 3),
    ("same", lambda figures: figures["order"]["same"], 3),
    ("next", lambda figures: figures["order"]["next"], 3),
    ("far", lambda figures: figures["order"]["far"], 3),
)


def cell(values: list[float | None], digits: int) -> str:
    """The mean, and the deviation over the seeds if it is more than the last digit."""
    values = [value for value in values if value is not None]
    if not values:
        return ""
    spread = stdev(values) if len(values) > 1 else 0
    return f"{mean(values):.{digits}f}" + (f" ± {spread:.{digits}f}" if round(spread * 10**digits) > 1 else "")


def comparison(patches: Patches, seeds: range) -> None:
    rows = []
    for scheme in schemes.ALL:
        found = [figures for seed in seeds if (figures := Run(patches, scheme, seed).figures())]
        failed = f" ({len(seeds) - len(found)} of {len(seeds)} diverged)" if len(found) < len(seeds) else ""
        rows.append([scheme.title + failed, *(cell(list(map(pick, found)), digits) for _, pick, digits in COLUMNS)])
    table([patches.name, *(title for title, _, _ in COLUMNS)], rows)


def by_seed(sets: list[Patches], seeds: range) -> None:
    """TOSGRBM's order as multiples of `far`."""

    def ratios(order: list[float] | None) -> str:
        return f"{order[0] / order[2]:.1f}, {order[1] / order[2]:.1f}" if order else ""

    runs = [Run(patches, schemes.TOSGRBM, seed) for patches in sets for seed in seeds]
    rows = [
        [run.patches.name, run.seed, figures["live_units"], ratios(list(figures["order"].values()))]
        + [figures["redundant_units"], ratios(figures["distinct_order"])]
        for run in runs
        if (figures := run.figures())
    ]
    table(["TOSGRBM", "seed", "live", "same and next ÷ far", "redundant", "the same without them"], rows)
