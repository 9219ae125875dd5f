"""The block runs an exported convolutional classifier in PyTorch, which must then predict as rbm does."""

import os
import subprocess

import numpy as np
import torch
import torch.nn.functional as F

pixels = np.random.default_rng(0).integers(256, size=(5, 1, 28, 28)).astype("f4")
np.save("pixels.npy", pixels)
subprocess.run("rbm predict classifier pixels.npy --out labels.txt --probabilities expected.npy".split(), check=True)

pictures = torch.from_numpy(pixels)
exec(os.environ["BLOCK"])
assert np.allclose(logits.softmax(1), np.load("expected.npy"), atol=1e-4)
