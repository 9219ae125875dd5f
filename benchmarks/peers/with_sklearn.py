"""scikit-learn's `BernoulliRBM`."""

from collections.abc import Callable

import numpy as np
import sklearn
from sklearn.neural_network import BernoulliRBM

from model import RATE, Array, Model, Penalties

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def train(model: Model, data: Array, batch: int, _: Penalties) -> Callable[[], Model]:
    """`fit` makes its own start, and does not shuffle."""
    rbm = BernoulliRBM(len(model.hidden_bias), learning_rate=RATE, batch_size=batch, n_iter=1, random_state=0)

    def epoch() -> Model:
        rbm.fit(data)
        return Model(rbm.components_.T, rbm.intercept_visible_, rbm.intercept_hidden_)

    return epoch


def transform(model: Model) -> Callable[[np.ndarray], Array]:
    rbm = BernoulliRBM(len(model.hidden_bias))
    rbm.components_, rbm.intercept_hidden_ = model.weight.T, model.hidden_bias
    return lambda rows: rbm.transform(rows.astype(np.float32))
