"""The search that every network gets. It sees validation errors alone."""

from collections.abc import Callable, Sequence

RATES = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]


def best_flags(error: Callable[[str], float], first_rate: float, options: Sequence[str]) -> str:
    """Climbs the rates with the first option until both neighbours are worse, then tries the others."""

    def flags(index: int, option: str = options[0]) -> str:
        return f"--learning-rate {RATES[index]} {option}".strip()

    def is_better(index: int, than: int) -> bool:
        """A rate that is far too high fails as badly as the next, so a tie goes to the lower."""
        return 0 <= index < len(RATES) and (error(flags(index)), index) < (error(flags(than)), than)

    index = RATES.index(first_rate)
    for step in (1, -1):
        start = index
        while is_better(index + step, index):
            index += step
        if index != start:
            break
    return min((flags(index, option) for option in options), key=error)
