"""The winners' runs in a sweep's results.csv."""

import csv
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev


@dataclass(frozen=True)
class Winner:
    runs: list[dict[str, str]]

    def values(self, column: str) -> list[float]:
        return [float(run[column]) for run in self.runs]

    def mean(self, column: str) -> float:
        return mean(self.values(column))

    def deviation(self, column: str) -> float:
        return stdev(self.values(column))

    @property
    def capped(self) -> int:
        return sum(run["capped"] == "true" for run in self.runs)


Winners = dict[tuple[str, str], Winner]


def winners(path: Path) -> Winners:
    """By scheme and data set. Only a winner's runs have test figures."""
    found: Winners = {}
    with path.open() as file:
        for run in csv.DictReader(file):
            if run["test_error"]:
                found.setdefault((run["scheme"], run["data"]), Winner([])).runs.append(run)
    return found
