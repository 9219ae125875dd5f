"""The block is the order of the newsgroups' rows."""

import hashlib
import os
import subprocess

import numpy as np
from scipy.io import loadmat

order = eval(os.environ["BLOCK"], {"hashlib": hashlib})
postings = loadmat(f"{os.environ['RBM_DATA_DIR']}/20news_w100/20news_w100.mat")["documents"].T.toarray()
subprocess.run("rbm train newsgroups:train --hidden 1 --epochs 1 --no-probe --out news".split(), check=True)
subprocess.run("rbm impute news newsgroups:train --out rows.npy".split(), check=True)
assert np.array_equal(np.load("rows.npy"), postings[order[:8500]])
