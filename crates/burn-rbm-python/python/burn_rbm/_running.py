"""What every call into the core needs: threads, a seed, settings and a way to be heard."""

import json
import os
import sys
import warnings
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from . import _native

RandomState: TypeAlias = int | np.random.RandomState | None
Settings: TypeAlias = Mapping[str, Any]

MOST_THREADS = 1024
_LIBRARIES = (f"{__package__}.", "sklearn.")


class RBMWarning(UserWarning):
    """A sign that a result may not be what was wanted."""


def whole_number(name: str, value: object, lowest: int, highest: int = 2**63 - 1) -> int:
    """Refuse a parameter that is no integer in this range."""
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise ValueError(f"{name} must be an integer from {lowest} to {highest}, not {value!r}")
    return int(value)


def threads(n_jobs: int | None) -> int:
    """Count as joblib does, but take None for what BLAS would use.

    joblib's workers get ``OMP_NUM_THREADS``, so that together they fill the cores only once.
    """
    cores = _native.Runner.cores()
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(limit) or cores, cores) if limit.isdecimal() else cores
    count = whole_number("n_jobs", n_jobs, -MOST_THREADS, MOST_THREADS)
    if count == 0:
        raise ValueError("n_jobs must not be 0; -1 stands for every core")
    return count if count > 0 else max(cores + 1 + count, 1)


def seed(random_state: RandomState) -> int:
    """Take an integer as the program's ``--seed``, and draw one from anything else."""
    if isinstance(random_state, Integral):
        return whole_number("random_state", random_state, 0)
    return int(check_random_state(random_state).randint(2**63 - 1, dtype=np.int64))


def runner(
    n_jobs: int | None = None,
    verbose: int = 0,
    parameters: Mapping[str, str] | None = None,
    others: str = "settings",
) -> _native.Runner:
    """Make a runner whose messages name each setting by its entry in `parameters`, or as one of `others`."""

    def show(line: str) -> None:
        if verbose:
            print(line, flush=True)

    return _native.Runner(threads(n_jobs), dict(parameters or {}), others, show, _warn)


def _warn(message: str) -> None:
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
        frame = frame.f_back
        level += 1
    warnings.warn(message, RBMWarning, stacklevel=level)


def mapping(name: str, value: object) -> dict[Any, Any]:
    """Refuse a parameter that is neither None nor a mapping."""
    if value is not None and not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a dict, not {value!r}")
    return dict(value or {})


def merged(own: Settings, further: Settings | None, name: str = "settings") -> dict[str, Any]:
    """Add the user's `further` settings to those that an estimator's `own` parameters give."""
    given = {key: value for key, value in own.items() if value is not None}
    for key, value in mapping(name, further).items():
        setting = str(key).replace("-", "_")
        if setting in given:
            raise ValueError(f"{name} has {key!r}, which a parameter sets already")
        given[setting] = value
    return given


def as_json(settings: Settings) -> str:
    """Give the settings as the core takes them, without those that are None."""
    return json.dumps(_plain("settings", settings))


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        known = ((str(key), item) for key, item in value.items() if item is not None)
        return {key.replace("_", "-"): _plain(key, item) for key, item in known}
    if isinstance(value, list | tuple):
        return [_plain(name, item) for item in value]
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, str) or (isinstance(value, int | float) and -(2**63) <= value < 2**63):
        return value
    raise ValueError(f"{name} cannot be {value!r}")
