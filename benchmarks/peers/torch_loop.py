"""Hand-written PyTorch: the NumPy loop's plan, in place, on any device."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from jobs import Persist
from model import RATE, Array, Model, Penalties


class Trainer:
    """CD-1. Operands are stacked, so that the weights pass through BLAS four times a step."""

    def __init__(self, model: Model, data: Array, batch: int, penalties: Penalties, device: str = "cpu") -> None:
        self.weight, self.visible_bias, self.hidden_bias, self.data = (
            torch.from_numpy(array).to(device) for array in (*model, data)
        )
        self.batch, self.penalties = batch, penalties
        visible, hidden = model.weight.shape
        empty = self.weight.new_empty
        blocks = 3 if penalties.reconstruction else 2
        # The update is leftᵀ·right. With Z = XW and R = ZWᵀ − X, the third blocks are R and Z.
        self.left, self.right = empty(blocks * batch, visible), empty(blocks * batch, hidden)
        # What goes down: the hidden samples, and then Z.
        self.tops = empty((blocks - 1) * batch, hidden)
        # A view costs as much as a small operation, so they are all made here.
        cuts = [batch, 2 * batch]
        self.rows, self.samples, self.residuals = self.left.tensor_split(cuts)
        self.probs, self.sample_probs, self.last = self.right.tensor_split(cuts)
        self.hidden = self.tops[:batch]
        self.projection = self.tops[batch:] if penalties.reconstruction else empty(batch, hidden)
        self.left_tail, self.right_tail = self.left[batch:], self.right[batch:]
        self.visible_phases, self.hidden_phases = self.left[: 2 * batch].T, self.right[: 2 * batch].T
        self.left_t, self.weight_t = self.left.T, self.weight.T
        self.noise, self.slopes, self.inputs = empty(batch, visible), empty(batch, hidden), empty(batch, hidden)
        self.signs = self.weight.new_tensor([1, -1]).repeat_interleave(batch)
        if penalties.orthonormal:
            self.gram, self.gradient = empty(hidden, hidden), empty(visible, hidden)

    def step(self, indices: Tensor) -> None:
        torch.index_select(self.data, 0, indices, out=self.rows)
        torch.mm(self.rows, self.weight, out=self.projection)
        self.contrast(self.projection)

    def contrast(self, projection: Tensor) -> None:
        """The rest of the step, given the rows and their Z."""
        weight, probs, penalties, rate = self.weight, self.probs, self.penalties, RATE / self.batch
        torch.sigmoid(torch.add(projection, self.hidden_bias, out=self.inputs), out=probs)
        self.hidden.uniform_().lt_(probs)
        torch.mm(self.tops, self.weight_t, out=self.left_tail)
        self.samples.add_(self.visible_bias).sigmoid_().gt_(self.noise.uniform_())
        if penalties.reconstruction:
            self.residuals.sub_(self.rows)
        torch.mm(self.left_tail, weight, out=self.right_tail)
        self.sample_probs.add_(self.hidden_bias).sigmoid_()

        self.visible_bias.addmv_(self.visible_phases, self.signs, alpha=rate)
        self.hidden_bias.addmv_(self.hidden_phases, self.signs, alpha=rate)
        self.sample_probs.neg_()
        if penalties.entropy:
            # The gradient is Xᵀ(P(1 − P)·A)/N.
            torch.addcmul(probs, probs, probs, value=-1, out=self.slopes)
            probs.addcmul_(self.slopes, self.inputs, value=-penalties.entropy)
        if penalties.reconstruction:
            # The gradient is (Xᵀ(RW) + RᵀZ)/N.
            probs.sub_(self.last, alpha=penalties.reconstruction)
            torch.mul(projection, -penalties.reconstruction, out=self.last)
        if penalties.orthonormal:
            # The gradient is 2W(WᵀW − I). PyTorch has no syrk.
            torch.mm(self.weight_t, weight, out=self.gram).diagonal().sub_(1)
            weight.sub_(torch.mm(weight, self.gram, out=self.gradient), alpha=2 * RATE * penalties.orthonormal)
        weight.addmm_(self.left_t, self.right, alpha=rate)

    def batches(self) -> Tensor:
        return torch.randperm(len(self.data), device=self.data.device).view(-1, self.batch)

    def model(self) -> Model:
        return Model(*(each.cpu().numpy() for each in (self.weight, self.visible_bias, self.hidden_bias)))

    def epoch(self) -> Model:
        for indices in self.batches():
            self.step(indices)
        return self.model()


def train(model: Model, data: Array, batch: int, penalties: Penalties) -> Callable[[], Model]:
    with torch.inference_mode():
        return torch.inference_mode()(Trainer(model, data, batch, penalties).epoch)


def persist(model: Model, data: Array, job: Persist) -> Callable[[], Model]:
    """PCD. The rows and the chains' samples are stacked for the update."""
    weight, visible_bias, hidden_bias, rows = map(torch.from_numpy, (*model, data))
    size, rate = job.batch, job.rate / job.batch

    @torch.inference_mode()
    def epoch() -> Model:
        left, right = torch.empty(2 * size, len(visible_bias)), torch.empty(2 * size, len(hidden_bias))
        batch, samples = left.split(size)
        batch_probs, probs = right.split(size)
        noise, weight_t = torch.empty_like(samples), weight.T
        signs = torch.tensor([1.0, -1.0]).repeat_interleave(size)
        hidden = torch.addmm(hidden_bias, rows[:size], weight).sigmoid_().bernoulli()
        for indices in torch.randperm(len(rows)).view(-1, size):
            torch.addmm(hidden_bias, torch.index_select(rows, 0, indices, out=batch), weight, out=batch_probs).sigmoid_()
            for _ in range(job.gibbs_steps):
                torch.addmm(visible_bias, hidden, weight_t, out=samples).sigmoid_().gt_(noise.uniform_())
                hidden.uniform_().lt_(torch.addmm(hidden_bias, samples, weight, out=probs).sigmoid_())
            visible_bias.addmv_(left.T, signs, alpha=rate)
            hidden_bias.addmv_(right.T, signs, alpha=rate)
            probs.neg_()
            weight.addmm_(left.T, right, alpha=rate)
        return model

    return epoch


def anneal(model: Model, base: Array, chains: int, temperatures: int) -> Callable[[], float]:
    """Forward AIS from the base rates, with two products a temperature."""
    weight, visible_bias, hidden_bias, start = map(torch.from_numpy, (*model, base))
    betas = np.linspace(0, 1, temperatures + 1).tolist()

    @torch.inference_mode()
    def log_z() -> float:
        shift, weight_t = visible_bias - start, weight.T
        samples = start.sigmoid().expand(chains, -1).bernoulli().contiguous()
        noise = torch.empty_like(samples)
        hidden, before, after = torch.empty(3, chains, len(hidden_bias))
        rises = torch.zeros(chains, dtype=torch.float64)
        for old, new in zip(betas, betas[1:]):
            torch.addmm(hidden_bias, samples, weight, out=hidden)
            # 1 + exp(βA) serves both the softplus and the draw. An overflow would show in log Z.
            torch.mul(hidden, old, out=before).exp_().add_(1)
            torch.mul(hidden, new, out=after).exp_().add_(1)
            rises += torch.div(after, before, out=before).log_().sum(1).addmv_(samples, shift, alpha=new - old)
            hidden.uniform_().mul_(after).gt_(1)
            torch.addmm(start.add(shift, alpha=new), hidden, weight_t, alpha=new, out=samples)
            samples.sigmoid_().gt_(noise.uniform_())
        base_log_z = torch.nn.functional.softplus(start.double()).sum() + len(hidden_bias) * math.log(2)
        return float(base_log_z + rises.logsumexp(0)) - math.log(chains)

    return log_z


def transform(model: Model) -> Callable[[np.ndarray], Array]:
    weight, _, hidden_bias = map(torch.from_numpy, model)

    @torch.inference_mode()
    def features(rows: np.ndarray) -> Array:
        return torch.addmm(hidden_bias, torch.from_numpy(rows).float(), weight).sigmoid_().numpy()

    return features
