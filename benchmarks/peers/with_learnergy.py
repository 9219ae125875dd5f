"""The package `learnergy`."""

from collections.abc import Callable

import numpy as np
import torch
from learnergy.models.bernoulli import RBM
from torch.utils.data import TensorDataset

from model import RATE, Array, Model, Penalties


def machine(model: Model) -> RBM:
    rbm = RBM(*model.weight.shape, learning_rate=RATE)
    for parameter, array in zip((rbm.W, rbm.a, rbm.b), model):
        parameter.data = torch.from_numpy(array)
    return rbm


def train(model: Model, data: Array, batch: int, _: Penalties) -> Callable[[], Model]:
    rbm, dataset = machine(model), TensorDataset(torch.from_numpy(data), torch.zeros(len(data)))

    def epoch() -> Model:
        rbm.fit(dataset, batch_size=batch, epochs=1)
        return Model(*(each.detach().numpy() for each in (rbm.W, rbm.a, rbm.b)))

    return epoch


def transform(model: Model) -> Callable[[np.ndarray], Array]:
    """Calling the model would also draw from the probabilities."""
    rbm = machine(model)
    return torch.no_grad()(lambda rows: rbm.pre_activation(torch.from_numpy(rows).float()).sigmoid_().numpy())
