"""Prints Markdown tables."""

from collections.abc import Iterable, Sequence
from statistics import median


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        padding = [""] * (len(header) - len(cells))
        print("|", " | ".join(map(str, [*cells, *padding])), "|")
    print(flush=True)


def spread(seconds: Sequence[float], scale: float = 1e6) -> str:
    """The median and the range."""
    return f"{scale * median(seconds):,.0f} ({scale * min(seconds):,.0f}–{scale * max(seconds):,.0f})"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
