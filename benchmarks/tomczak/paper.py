"""Tables 1 to 3 of Tomczak (2015), which is under CC BY 4.0. Each has a figure for MNIST, Caltech and 20 Newsgroups."""

from typing import NamedTuple

DATA = ("MNIST", "Caltech", "Newsgroups")


class Published(NamedTuple):
    error: tuple[float, ...]
    log_likelihood: tuple[float, ...] = ()
    active_units: tuple[int, ...] = ()


SCHEMES = {
    "RBM": Published((3.25, 35.81, 19.59), (-131.19, -216.52, -13.79), (37, 91, 1)),
    "RBM+wd": Published((2.90, 34.61, 19.27), (-130.46, -173.49, -13.94), (39, 89, 1)),
    "RBM+itr": Published((3.13, 34.29, 19.32), (-131.59, -169.15, -13.89), (37, 90, 1)),
    "RBM+ortho": Published((2.9, 36.23, 18.96), (-126.54, -144.43, -14.87), (48, 90, 1)),
    "RBM+rc": Published((2.89, 34.07, 18.77), (-153.03, -132.54, -14.92), (50, 130, 1)),
    "RBM+wd+ortho": Published((2.76, 33.68, 18.92), (-126.08, -172.67, -14.82), (77, 120, 2)),
    "RBM+wd+rc": Published((2.65, 32.99, 18.92), (-150.27, -156.55, -14.31), (52, 130, 2)),
    "RBM+itr+ortho": Published((2.73, 33.85, 19.10), (-125.85, -199.77, -14.95), (78, 128, 2)),
    "RBM+itr+rc": Published((2.46, 32.60, 18.73), (-118.81, -129.75, -14.91), (65, 128, 2)),
    "RBM+sparse": Published((2.56, 34.9, 19.64), (-127.93, -177.46, -13.89), (36, 88, 1)),
    "RBM+max-norm": Published((3.65, 41.78, 19.18), (-158.17, -238.78, -14.04), (44, 62, 1)),
    "RBM+Dropout": Published((3.79, 33.29, 19.56), (-363.36, -190.91, -15.95), (61, 153, 2)),
    "RBM+Dropconnect": Published((5.61, 37.28, 18.99), (-213.74, -264.87, -14.85), (19, 97, 1)),
    "ClassRBM": Published((5.32, 40.63, 18.98)),
}
