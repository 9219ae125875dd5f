"""Builds and runs `rbm`."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from model import Model

REPOSITORY = Path(__file__).resolve().parents[1]


class Failed(Exception):
    """A contender stopped with this message."""


def output(command: list[str]) -> Any:
    """The JSON that a command prints."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        lines = done.stderr.splitlines() or [f"exit code {done.returncode}"]
        raise Failed(next((line for line in lines if line.startswith("error")), lines[-1]))
    return json.loads(done.stdout)


def epoch_step_seconds(run: Path) -> list[float]:
    """The time of a step in each epoch of a run."""
    with (run / "history.csv").open() as file:
        totals = [(0.0, 0), *((float(row["seconds"]), int(row["steps"])) for row in csv.DictReader(file))]
    return [(end - start) / (last - first) for (start, first), (end, last) in zip(totals, totals[1:])]


@dataclass(frozen=True)
class Program:
    path: Path
    backend: str = "flex"

    @classmethod
    def at_or_built(cls, path: Path | None, features: str) -> Self:
        if path:
            if not path.is_file():
                raise SystemExit(f"{path} is not a file")
            return cls(path.resolve())
        command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", "--features", features]
        lines = subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE).stdout.splitlines()
        return cls(Path([built for line in lines if (built := json.loads(line).get("executable"))][-1]))

    def command(self, *arguments: object) -> list[str]:
        return [str(word) for word in (self.path, *arguments, "--backend", self.backend, "--json", "--quiet")]

    def run(self, *arguments: object) -> dict[str, Any]:
        return output(self.command(*arguments))

    def export(self, run: Path) -> Model:
        """It also leaves the arrays in the run's folder, as model.npz."""
        self.run("export", run, "--out", run / "model.npz")
        return Model.load(run / "model.npz")
