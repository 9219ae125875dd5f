"""One block saves a BernoulliRBM, and the other loads one. Both must compute what rbm does."""

import os
import subprocess

import numpy as np
from sklearn.neural_network import BernoulliRBM

X = np.loadtxt("bars.csv", delimiter=",")
np.save("X.npy", X)
rbm = BernoulliRBM(5, random_state=0).fit(X)

exec(os.environ["BLOCK"])
if os.path.exists("model.safetensors"):
    subprocess.run("rbm transform model.safetensors X.npy --out found.npy".split(), check=True)
    assert np.allclose(np.load("found.npy"), BernoulliRBM(5, random_state=0).fit_transform(X), atol=1e-5)
    subprocess.run("rbm transform run X.npy --out features.npy".split(), check=True)
    assert np.allclose(rbm.transform(X), np.load("features.npy"), atol=1e-5)
