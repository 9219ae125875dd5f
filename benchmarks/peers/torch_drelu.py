"""Hand-written PyTorch: PCD for one-hot sites and `drelu` hidden units, in float32.

The weights have a row for each level of each site, level by level, so that a softmax runs along whole
rows of memory. A hidden unit's potential is γ₊x₊²/2 + γ₋x₋²/2 − δ·|x|.
"""

import math
from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from jobs import Family

# In float32, the share of a normal distribution beyond this many deviations is nearly the least number.
FURTHEST = 12


class Halves:
    """The two sides of each hidden unit, given its inputs. The first axis has the positive side first."""

    def __init__(self, inputs: Tensor, deviations: Tensor, delta: Tensor) -> None:
        self.deviations = deviations
        self.centres = torch.stack([delta + inputs, delta - inputs]).mul_(deviations).clamp_min_(-FURTHEST)
        self.squares = self.centres.square().mul_(0.5)
        # Twice the share of the normal distribution that the side keeps.
        self.kept = self.centres.mul(-math.sqrt(0.5)).erfc_()
        logs = self.kept.mul(deviations).log_().add_(self.squares)
        self.up = logs[0].sub_(logs[1]).sigmoid_()

    def draw(self) -> Tensor:
        is_up = torch.rand_like(self.up) < self.up
        shares = torch.rand_like(self.up).sub_(1).mul_(-0.5).mul_(torch.where(is_up, *self.kept)).clamp_max_(1 - 2**-24)
        distances = torch.where(is_up, *self.centres).sub_(torch.special.ndtri(shares)).clamp_min_(0)
        return distances.mul_(torch.where(is_up, self.deviations[0], -self.deviations[1]))

    def moments(self) -> tuple[Tensor, Tensor]:
        """Each side's part of E|x|, and of E[γx²]."""
        means = self.squares.neg().exp_().div_(self.kept).mul_(math.sqrt(2 / math.pi)).add_(self.centres)
        shares = torch.stack([self.up, 1 - self.up])
        return (means * self.deviations).mul_(shares), means.mul_(self.centres).add_(1).mul_(shares)


class Trainer:
    def __init__(self, letters: np.ndarray, job: Family) -> None:
        self.job, self.levels, self.sites = job, int(letters.max()) + 1, letters.shape[1]
        self.places = torch.arange(self.sites)
        self.data = self.units(torch.tensor(letters))
        width = self.levels * self.sites
        self.weight = 0.01 * torch.randn(width, job.hidden)
        self.visible_bias = (self.data.flatten().bincount(minlength=width) + 1.0).log()[:, None]
        self.hidden_bias, self.delta = torch.zeros(2, job.hidden)
        self.log_curvatures = torch.zeros(2, 1, job.hidden)
        self.deviations = torch.ones(2, 1, job.hidden)
        self.logits, self.sums = torch.empty(2, width, job.batch)
        self.below = torch.ones(self.levels, self.levels).tril()
        self.left = torch.empty(2 * job.batch, width)
        self.signs = torch.tensor([1.0, -1.0]).repeat_interleave(job.batch) * (job.rate / job.batch)
        self.hidden = self.halves(self.data[: job.batch]).draw()

    def units(self, letters: Tensor) -> Tensor:
        return torch.add(self.places, letters, alpha=self.sites).contiguous()

    def halves(self, units: Tensor) -> Halves:
        return Halves(embedding_bag(units, self.weight, mode="sum").add_(self.hidden_bias), self.deviations, self.delta)

    def draw_visible(self, hidden: Tensor) -> Tensor:
        logits = torch.addmm(self.visible_bias, self.weight, hidden.T, out=self.logits).view(self.levels, -1)
        sums = torch.mm(self.below, logits.sub_(logits.amax(0)).exp_(), out=self.sums.view_as(logits))
        letters = sums[:-1].le_(torch.rand_like(sums[-1]).mul_(sums[-1])).sum(0)
        return self.units(letters.view(self.sites, -1).T.long())

    def sweep(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        samples = self.draw_visible(hidden)
        return samples, self.halves(samples).draw()

    def step(self, rows: Tensor) -> None:
        for _ in range(self.job.gibbs_steps):
            samples, self.hidden = self.sweep(self.hidden)
        both = torch.cat([rows, samples])
        distances, squares = self.halves(both).moments()
        means = distances[0] - distances[1]
        self.left.zero_().scatter_(1, both, self.signs[:, None].expand_as(both))
        self.weight.addmm_(self.left.T, means)
        self.visible_bias += self.left.sum(0)[:, None]
        self.hidden_bias += self.signs @ means
        self.delta += self.signs @ distances.sum(0)
        self.log_curvatures.sub_((self.signs @ squares)[:, None], alpha=0.5)
        torch.mul(self.log_curvatures, -0.5, out=self.deviations).exp_()

    @torch.inference_mode()
    def run(self, steps: int) -> Self:
        for indices in torch.randint(len(self.data), (steps, self.job.batch), device=self.data.device):
            self.step(self.data[indices])
        return self

    @torch.inference_mode()
    def squared_error(self, letters: np.ndarray) -> float:
        units = self.units(torch.tensor(letters, device=self.places.device))
        above, below = self.halves(units).moments()[0]
        logits = torch.addmm(self.visible_bias, self.weight, (above - below).T).T
        means = logits.reshape(len(units), self.levels, self.sites).softmax(1).flatten(1)
        return float((means - torch.zeros_like(means).scatter_(1, units, 1)).square().sum(1).mean())


def family(letters: np.ndarray, job: Family, steps: int) -> Callable[[], Trainer]:
    trainer = Trainer(letters, job)
    return lambda: trainer.run(steps)
