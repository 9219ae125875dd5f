"""Restricted Boltzmann machines as scikit-learn estimators, on a Rust core.

`BernoulliRBM` replaces scikit-learn's class of that name. The other estimators take raw tables, and
have the defaults of the program ``rbm``, whose model files `load` reads.
"""

from . import _native
from ._bernoulli import BernoulliRBM
from ._classifiers import RBMClassifier
from ._imputer import RBMImputer
from ._loading import load
from ._networks import DBNClassifier, DBNRegressor
from ._recommender import Recommender
from ._running import RBMWarning
from ._sequences import SequenceRBM
from ._transformers import DBN, RBM

__version__ = _native.VERSION

__all__ = [
    "DBN",
    "RBM",
    "BernoulliRBM",
    "DBNClassifier",
    "DBNRegressor",
    "RBMClassifier",
    "RBMImputer",
    "RBMWarning",
    "Recommender",
    "SequenceRBM",
    "load",
]

# A pickle then names a class by its public path, which stays the same in later releases.
for _name in __all__:
    globals()[_name].__module__ = __name__
