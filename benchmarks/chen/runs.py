"""Trains and measures one model, unless an earlier call has."""

import csv
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from program import Failed, Program

from .redundancy import redundancy
from .schemes import RING, Scheme

TRAINING_PATCHES = 20_000
# The curves are measured after every epoch, and so on fewer.
CURVE_PATCHES = 2_000


@dataclass(frozen=True)
class Patches:
    """The training patches of one set of pictures, and others that are prepared like them."""

    name: str
    folder: Path

    def file(self, part: str) -> Path:
        return self.folder / f"{part}.npy"

    def cut(self, program: Program, pictures: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        program.run("patches", pictures, "--count", TRAINING_PATCHES, "--out", self.file("train"))
        for seed, part, count in ((1, "curves", CURVE_PATCHES), (2, "test", TRAINING_PATCHES)):
            like = ("--like", self.file("train"))
            program.run("patches", pictures, *like, "--seed", seed, "--count", count, "--out", self.file(part))


@dataclass(frozen=True)
class Run:
    patches: Patches
    scheme: Scheme
    seed: int

    @property
    def folder(self) -> Path:
        return self.patches.folder / f"{self.scheme.name}-{self.seed}"

    def finish(self, program: Program) -> None:
        result = self.folder / "figures.json"
        if result.exists():
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        data = (self.patches.file("train"), "--valid", self.patches.file("curves"))
        try:
            flags = (*self.scheme.flags.split(), "--seed", self.seed, "--threads", 1)
            program.run("train", *data, *flags, "--out", self.folder)
        except Failed as failure:
            if "diverged" not in str(failure):
                raise
            result.write_text("null")
            return
        figures = program.run("evaluate", self.folder, self.patches.file("test"), "--groups", RING, "--threads", 1)
        figures |= redundancy(program.export(self.folder).weight, np.load(self.patches.file("test")))
        result.write_text(json.dumps(figures))

    def figures(self) -> dict[str, Any] | None:
        """On the test patches and the ring. A run that diverged has none."""
        return json.loads((self.folder / "figures.json").read_text())

    def history(self, column: str) -> list[float]:
        with (self.folder / "history.csv").open() as file:
            return [float(row[column] or "nan") for row in csv.DictReader(file)]
