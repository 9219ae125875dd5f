"""The PyTorch loop with the penalties' gradients from autograd, as ours come from autodiff."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

from model import RATE, Array, Model, Penalties
from peers import torch_loop


def penalty(strengths: Penalties, rows: Tensor, projection: Tensor, weight: Tensor, hidden_bias: Tensor) -> Tensor:
    """Σ λ·Ω, where `projection` is `rows @ weight`."""
    terms = []
    if strengths.entropy:
        inputs = projection + hidden_bias
        terms.append((inputs * inputs.sigmoid() - softplus(inputs)).sum() * (strengths.entropy / len(rows)))
    if strengths.reconstruction:
        # In this order the gradient comes out in the weights' layout, which saves a transposed sum.
        residuals = weight @ projection.T - rows.T
        terms.append(residuals.square().sum() * (strengths.reconstruction / (2 * len(rows))))
    if strengths.orthonormal:
        residuals = weight.T @ weight - torch.eye(weight.shape[1])
        terms.append(residuals.square().sum() * (strengths.orthonormal / 2))
    return sum(terms[1:], terms[0])


class Trainer(torch_loop.Trainer):
    def __init__(self, model: Model, data: Array, batch: int, penalties: Penalties) -> None:
        super().__init__(model, data, batch, Penalties())
        self.strengths = penalties
        self.leaf = self.weight.detach().requires_grad_()

    def step(self, indices: Tensor) -> None:
        torch.index_select(self.data, 0, indices, out=self.rows)
        projection = self.rows @ self.leaf
        total = penalty(self.strengths, self.rows, projection, self.leaf, self.hidden_bias)
        [gradient] = torch.autograd.grad(total, self.leaf)
        self.contrast(projection.detach())
        self.weight.sub_(gradient, alpha=RATE)


def train(model: Model, data: Array, batch: int, penalties: Penalties) -> Callable[[], Model]:
    return Trainer(model, data, batch, penalties).epoch
