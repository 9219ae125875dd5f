"""The package `rbms`."""

from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import torch
from rbms import BBRBM
from rbms.dataset.dataset_class import RBMDataset
from rbms.partition_function.ais import compute_partition_function_ais
from rbms.sampler.cd import CD
from rbms.training import pcd

from model import RATE, Array, Model, Penalties


def machine(model: Model) -> BBRBM:
    return BBRBM(*map(torch.from_numpy, model))


def train(model: Model, data: Array, batch: int, _: Penalties) -> Callable[[], Model]:
    rbm, ones = machine(model), np.ones(len(data), np.float32)
    # With "bernoulli" it would spend time on drawing each batch afresh.
    dataset = RBMDataset(data, ones, ones, ones, "benchmark", "continuous", device="cpu")
    optimizer = torch.optim.SGD(rbm.parameters(), lr=RATE, maximize=True)
    sampler = CD(rbm, num_steps=1)

    # It always saves the last step, and our time leaves saving out too.
    @patch.multiple(pcd, save_model=lambda **_: None, save_sampler=lambda *_: None)
    @torch.no_grad()
    def epoch() -> Model:
        pcd.train(
            train_dataset=dataset,
            test_dataset=dataset,
            params=rbm,
            sampler=sampler,
            optimizer=[optimizer],
            batch_size=batch,
            centered=False,
            curr_update=0,
            pre_grad_update=torch.nn.Sequential(),
            elapsed_time=0.0,
            checkpoints=np.array([]),
            num_updates=len(data) // batch,
            filename="",
        )
        return Model(*(each.numpy() for each in rbm.parameters()))

    return epoch


def anneal(model: Model, _: Array, chains: int, temperatures: int) -> Callable[[], float]:
    rbm = machine(model)
    return torch.no_grad()(lambda: compute_partition_function_ais(chains, temperatures + 1, rbm))


def transform(model: Model) -> Callable[[np.ndarray], Array]:
    """Its one way to the probabilities also draws from them."""
    rbm = machine(model)
    return lambda rows: rbm.sample_hiddens({"visible": torch.from_numpy(rows).float()})["hidden_mag"].numpy()
