"""Prints the seconds of a PCD step of the package `rbms`, for `families.py`. It runs in the peers' Python."""

import argparse
import json
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from rbms import PBRBM
from rbms.dataset.dataset_class import RBMDataset
from rbms.sampler.pcd import PCD
from rbms.training import pcd
from threadpoolctl import threadpool_limits

WARM_UP_STEPS = 10


def step_seconds(letters: np.ndarray, hidden: int, batch: int, rate: float, steps: int) -> float:
    """Its own training loop, with one Gibbs step, no centering and its zero-sum gauge."""
    ones: np.ndarray = np.ones(len(letters), np.float32)
    dataset = RBMDataset(letters, ones, ones, ones, "benchmark", "categorical", device="cpu")
    rbm = PBRBM.init_parameters(hidden, dataset, "cpu", torch.float32)
    sampler = PCD(rbm, rbm.init_chains(batch), num_steps=1)
    optimizer = torch.optim.SGD(rbm.parameters(), lr=rate, maximize=True)

    def train(updates: int) -> None:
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
            num_updates=updates,
            filename="",
        )

    # It always saves the last step, and our time leaves saving out too.
    with patch.multiple(pcd, save_model=lambda **_: None, save_sampler=lambda *_: None), torch.no_grad():
        train(WARM_UP_STEPS)
        start = time.perf_counter()
        train(steps)
        return (time.perf_counter() - start) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("letters", type=Path, help="an .npy file with the number of each site's letter")
    for name in ("hidden", "batch", "steps", "threads"):
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--rate", type=float, required=True)
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(arguments.threads)
    threadpool_limits(arguments.threads)
    torch.manual_seed(0)
    letters = np.load(arguments.letters).astype(np.float32)
    seconds = step_seconds(letters, arguments.hidden, arguments.batch, arguments.rate, arguments.steps)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
