"""Checks the hand-written loops on a small model: their gradients by autograd, their AIS by a sum."""

import itertools
from copy import deepcopy

import numpy as np
import torch
from scipy.special import logsumexp

from model import RATE, Model, Penalties, base_biases
from peers import numpy_loop, torch_autograd, torch_drelu, torch_loop

RANDOM = np.random.default_rng(0)
MODEL = Model(*(RANDOM.normal(0, 0.5, shape).astype(np.float32) for shape in [(13, 7), 13, 7]))
ROWS = (RANDOM.random((5, 13)) < 0.4).astype(np.float32)


def gradients() -> None:
    """With the same draws, a step with penalties differs from a plain one by their gradient."""
    cases = [Penalties(0.5, 0, 0), Penalties(0, 0.3, 0), Penalties(0, 0, 0.2), Penalties(0.5, 0.3, 0.2)]
    for penalties, loop in itertools.product(cases, (numpy_loop, torch_loop, torch_autograd)):
        rows, weight, _, hidden_bias = (torch.tensor(each, dtype=torch.float64) for each in (ROWS, *MODEL))
        weight.requires_grad_()
        [expected] = torch.autograd.grad(torch_autograd.penalty(penalties, rows, rows @ weight, weight, hidden_bias), weight)

        torch.manual_seed(0)
        plain = (torch_loop if loop is torch_autograd else loop).train(deepcopy(MODEL), ROWS, len(ROWS), Penalties())()
        torch.manual_seed(0)
        penalized = loop.train(deepcopy(MODEL), ROWS, len(ROWS), penalties)()
        message = f"{loop.__name__}, {penalties}"
        np.testing.assert_allclose((plain.weight - penalized.weight) / RATE, expected, atol=1e-5, err_msg=message)
        for before, after in zip(plain[1:], penalized[1:]):
            np.testing.assert_allclose(before, after, atol=1e-6, err_msg=message)


def annealing() -> None:
    hidden = np.array(list(itertools.product([0, 1], repeat=len(MODEL.hidden_bias))))
    inputs = hidden @ MODEL.weight.T + MODEL.visible_bias
    exact = logsumexp(hidden @ MODEL.hidden_bias + np.logaddexp(0, inputs).sum(1))
    torch.manual_seed(0)
    for loop in numpy_loop, torch_loop:
        found = loop.anneal(MODEL, base_biases(ROWS), 1000, 200)()
        np.testing.assert_allclose(found, exact, atol=0.03, err_msg=loop.__name__)


def rectified() -> None:
    """Against sums over a fine grid."""
    inputs, delta, curvatures = torch.tensor([-3.0, 0.2, 1.5]), torch.tensor(-0.7), torch.tensor([0.5, 2.0])
    grid = torch.linspace(-15, 15, 30_001, dtype=torch.float64)[:, None]
    squares = torch.where(grid > 0, *curvatures) * grid**2
    masses = (inputs * grid + delta * grid.abs() - squares / 2).softmax(0)
    torch.manual_seed(0)
    halves = torch_drelu.Halves(inputs.expand(100_000, -1), curvatures.rsqrt().view(2, 1, 1), delta)
    for found, terms in zip(halves.moments(), (grid.abs(), squares)):
        expected = [(masses * terms * side).sum(0) for side in (grid > 0, grid < 0)]
        np.testing.assert_allclose(found[:, 0], torch.stack(expected), atol=1e-3)
    draws = halves.draw()
    for power in 1, 2:
        np.testing.assert_allclose((draws**power).mean(0), (masses * grid**power).sum(0), atol=0.02, rtol=0.01)


def main() -> None:
    gradients()
    annealing()
    rectified()
    print("The loops' gradients equal autograd's, their AIS finds the exact ln Z, and their `drelu` units follow their law.")


if __name__ == "__main__":
    main()
