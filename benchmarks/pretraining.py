"""Measures what pretraining does for deep nets on MNIST. It needs NumPy and SciPy."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import parts
from deep import comparisons, penalties
from deep.runs import Lab

PARTS = {
    "all-labels": comparisons.all_labels,
    "few-labels": comparisons.few_labels,
    "convolutional": comparisons.convolutional,
    "pairings": comparisons.pairings,
    "autoencoder": comparisons.autoencoder,
    "penalties": penalties.compare,
}

if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts.run(__doc__, PARTS, partial(Lab, pool=pool))
