"""The block computes a model's features from its file."""

import os
import subprocess

import numpy as np

pixels = np.random.default_rng(0).integers(256, size=(5, 784))
np.save("pixels.npy", pixels)
subprocess.run("rbm train --hidden 20 --epochs 1 --no-probe --out run".split(), check=True)
subprocess.run("rbm transform run pixels.npy --out expected.npy".split(), check=True)

exec(os.environ["BLOCK"])
assert np.allclose(features, np.load("expected.npy"), atol=1e-4)
