"""The benchmarks' data, as .npy files that every contender reads."""

import argparse
import gzip
import os
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.io import loadmat

MNIST = "mnist/train-images-idx3-ubyte.gz"
CALTECH = "caltech101_silhouettes/caltech101_silhouettes_28_split1.mat"
KUNITZ = "sequences/kunitz.fasta.gz"
TRAINING_ROWS = 50_000


def add_argument(parser: argparse.ArgumentParser) -> None:
    help = f"the folder that holds {MNIST}, {CALTECH} and {KUNITZ} [default: RBM_DATA_DIR]"
    parser.add_argument("--data", type=Path, default=os.environ.get("RBM_DATA_DIR"), help=help)


def sequences(path: Path) -> list[str]:
    """Of a compressed FASTA file."""
    records = ("\n" + gzip.decompress(path.read_bytes()).decode()).split("\n>")[1:]
    return ["".join(record.splitlines()[1:]) for record in records]


def letters(path: Path) -> np.ndarray:
    """The number of each letter of an alignment."""
    found = np.array([list(sequence) for sequence in sequences(path)])
    return np.unique(found, return_inverse=True)[1].reshape(found.shape)


class Datasets:
    """Makes each file in `scratch` when it is first asked for."""

    def __init__(self, folder: Path | None, scratch: Path) -> None:
        if folder is None:
            raise SystemExit("name the folder of the data sets with --data or RBM_DATA_DIR")
        self.folder, self.scratch = folder, scratch

    def source(self, name: str) -> Path:
        if not (path := self.folder / name).is_file():
            raise SystemExit(f"{path} is missing; docs/reference/data.md says where the data sets come from")
        return path

    def save(self, name: str, rows: np.ndarray) -> Path:
        path = self.scratch / f"{name}.npy"
        if not path.exists():
            with path.open("wb") as file:
                np.save(file, np.ascontiguousarray(rows))
                # Otherwise the system would write it out while a contender is timed.
                file.flush()
                os.fsync(file.fileno())
        return path

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.pictures(MNIST)

    @cached_property
    def test_pixels(self) -> np.ndarray:
        return self.pictures("mnist/t10k-images-idx3-ubyte.gz")

    def pictures(self, name: str) -> np.ndarray:
        raw = gzip.decompress(self.source(name).read_bytes())
        return np.frombuffer(raw, np.uint8, offset=16).reshape(-1, 784)

    def binary(self, rows: int = TRAINING_ROWS) -> Path:
        return self.save(f"binary-{rows}", (self.pixels[:rows] > 127).view(np.uint8))

    def thresholded_floats(self) -> Path:
        return self.save("thresholded", (self.pixels[:TRAINING_ROWS] > 127).astype(np.float32))

    def grey_doubles(self) -> Path:
        """What `X / 255` gives."""
        return self.save("grey", self.pixels[:TRAINING_ROWS] / 255)

    def real(self) -> Path:
        """The noise leaves no zeros to skip, and no values that bytes could hold."""
        pixels = self.pixels[:TRAINING_ROWS]
        noise = np.random.default_rng(0).random(pixels.shape, np.float32)
        return self.save("real", pixels * np.float32(0.9 / 255) + 0.01 + 0.08 * noise)

    def kunitz(self) -> tuple[Path, Path]:
        """Its letters' numbers, and the alignment."""
        return self.save("kunitz", letters(self.source(KUNITZ))), self.source(KUNITZ)

    def caltech(self) -> Path:
        """Repeated, so that an epoch is about as long as MNIST's."""
        rows = loadmat(self.source(CALTECH))["train_data"].astype(np.uint8)
        return self.save("caltech", np.tile(rows, (12, 1)))
