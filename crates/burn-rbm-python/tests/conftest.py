import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    X, y = load_digits(return_X_y=True)
    return X / 16, y


@pytest.fixture(scope="session")
def bits():
    """Noisy copies of three patterns of 12 bits, and which each row is."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    return ((np.arange(12) // 4 == y[:, None]) ^ (rng.random((300, 12)) < 0.05)).astype(np.float64), y


@pytest.fixture
def birds():
    """Every kind of column, each of which tells the kind of bird."""
    rng = np.random.default_rng(1)
    kind = rng.integers(3, size=240)
    return pd.DataFrame(
        {
            "kind": np.array(["owl", "tit", "wren"])[kind],
            "mass": np.round(np.array([400.0, 200.0, 20.0])[kind] + rng.normal(0, 8, 240), 1),
            "wing": np.round(np.array([30.0, 12.0, 5.0])[kind] + rng.normal(0, 1, 240), 2),
            "nest": pd.Categorical(np.array(["hole", "box", "bush"])[kind]),
            "night": np.array(["yes", "no", "no"])[kind],
            "sings": kind > 0,
        }
    )


@pytest.fixture
def rbm(tmp_path):
    """Run the program in the test's folder, and give what it prints."""
    program = os.environ.get("RBM_BIN")
    if program is None:
        pytest.skip("needs the program as RBM_BIN")

    def run(line):
        done = subprocess.run([program, *line.split()], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
