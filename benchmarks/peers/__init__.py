"""The peers, a module each.

A module has those of these functions that the peer can do. Each call sets the work up, and the
function that it returns is what gets timed.

    train(model, data, batch, penalties) -> (() -> Model)      one epoch
    anneal(model, base, chains, temperatures) -> (() -> float)  log Z
    persist(model, data, job) -> (() -> Model)                  one epoch of PCD
    family(letters, job, steps) -> (() -> a trainer with a squared_error)
    transform(model) -> (rows of bytes -> features)
"""

from dataclasses import dataclass

from jobs import Anneal, Family, Job, Persist, Train


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    plain: bool = True
    penalized: bool = False
    anneals: bool = False
    persists: bool = False
    takes_families: bool = False

    def can(self, job: Job) -> bool:
        if isinstance(job, Train) and job.penalties:
            return self.penalized
        if isinstance(job, Persist):
            return self.persists
        if isinstance(job, Family):
            return self.takes_families
        return self.anneals if isinstance(job, Anneal) else self.plain


PEERS = [
    Peer("NumPy loop", "numpy_loop", penalized=True, anneals=True, persists=True),
    Peer("PyTorch loop", "torch_loop", penalized=True, anneals=True, persists=True),
    Peer("PyTorch loop", "torch_drelu", plain=False, takes_families=True),
    Peer("PyTorch autograd", "torch_autograd", plain=False, penalized=True),
    Peer("scikit-learn", "with_sklearn"),
    Peer("rbms", "with_rbms", anneals=True),
    Peer("learnergy", "with_learnergy"),
]

NOTES = """\
- The loops use closed-form gradients. "PyTorch autograd" is the same loop with the penalties' gradients by autodiff, as ours are.
- The `drelu` loop looks its upward sums up, and leaves out our fixing of the units' scale.
- scikit-learn has only PCD-1, which does the same arithmetic and reconstructs less well. It starts from its own biases of zero.
- rbms runs its own CD-1, uncentered, which does the upward pass more than once. Its AIS starts from the model's visible biases.
- learnergy's `fit` uses autograd, and measures each batch's pseudo-likelihood, which cannot be switched off."""
