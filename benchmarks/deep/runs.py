"""Pretrains and fine-tunes on one thread, unless an earlier call has."""

import json
import math
import re
import shutil
import sys
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from datasets import Datasets
from program import Failed, Program


@dataclass(frozen=True)
class Errors:
    """A classifier's shares, or an autoencoder's squared errors. Both are infinite if it diverged, and 0 for a convolutional stack."""

    valid: float = math.inf
    test: float = math.inf


@dataclass(frozen=True)
class Lab:
    program: Program
    folder: Path
    data: Datasets
    pool: Executor

    def stack(self, flags: str) -> Path | None:
        """None if it diverged."""
        run = self.folder / name(flags)
        return run if math.isfinite(self.errors(run, ("pretrain",), flags).valid) else None

    def tune(self, stack: Path | None, flags: str) -> Errors:
        return self.errors(stack / name(flags), ("finetune", stack, "--no-probe"), flags) if stack else Errors()

    def errors(self, run: Path, command: tuple[object, ...], flags: str) -> Errors:
        result = run / "errors.json"
        if not result.exists():
            shutil.rmtree(run, ignore_errors=True)
            # Measuring the validation data once is cheaper than measuring it after every epoch.
            arguments = (*command, "mnist:train", *flags.split(), "--holdout", 0, "--threads", 1)
            try:
                self.program.run(*arguments, "--out", run)
                found = [self.program.run("evaluate", run, f"mnist:{part}", "--threads", 1) for part in ("valid", "test")]
                errors = [figures.get("class_error", figures.get("squared_error", 0)) for figures in found]
            except Failed as failure:
                if "diverged" not in str(failure):
                    raise
                errors = [math.inf] * 2
            result.write_text(json.dumps(errors))
            print(f"validation {errors[0]:.4f}: {run.relative_to(self.folder)}", file=sys.stderr, flush=True)
        return Errors(*json.loads(result.read_text()))


def name(flags: str) -> str:
    return re.sub(r" ?--", "_", flags).replace(" ", "=").lstrip("_")
