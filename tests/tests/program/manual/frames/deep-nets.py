"""The block loads an exported classifier into PyTorch, which must then predict as rbm does."""

import os
import subprocess

import numpy as np
import torch
from torch import nn

pixels = np.random.default_rng(0).integers(256, size=(5, 784)).astype("f4")
np.save("pixels.npy", pixels)
subprocess.run("rbm predict classifier pixels.npy --out labels.txt --probabilities expected.npy".split(), check=True)

exec(os.environ["BLOCK"])
values = torch.from_numpy(pixels)
for layer in net["layers"]:
    values = layer(values).sigmoid()
assert np.allclose(net["head"](values).softmax(1).detach(), np.load("expected.npy"), atol=1e-4)
