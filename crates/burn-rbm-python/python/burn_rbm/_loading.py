"""Reading a model file of any kind."""

import json
import os
from typing import Any

from . import _native
from ._classifiers import RBMClassifier
from ._networks import DBNClassifier, DBNRegressor
from ._recommender import Recommender
from ._running import runner
from ._sequences import SequenceRBM
from ._transformers import DBN, RBM


def load(path: str | os.PathLike[str], *, device: str = "cpu") -> Any:
    """Read a model that `save` or the program ``rbm`` wrote.

    Parameters
    ----------
    path : path-like
        The model file, or the folder of a run.
    device : str, default="cpu"
        Where it is to compute, as in `RBM`.

    Returns
    -------
    model : {RBM, RBMClassifier, DBN, DBNClassifier, DBNRegressor, SequenceRBM, Recommender}
        A fitted model of the class that suits the file. `RBMImputer.load` reads an RBM as an imputer.
    """
    if _native.Ratings.is_at(path):
        return Recommender.load(path)
    model = _native.Model.load(runner(), path, device)
    description = json.loads(model.describe())
    kind = description["kind"]
    if description["alphabet"] and kind in SequenceRBM._KINDS:
        return SequenceRBM._of(model, device)
    chosen = next(own for own in (RBM, RBMClassifier, DBN, DBNClassifier, DBNRegressor) if kind in own._KINDS)
    return chosen._of(model, device)
