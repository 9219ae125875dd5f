"""A model of a protein or RNA family."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from . import _native
from ._base import OneLayer
from ._input import weights
from ._running import RandomState, as_json, mapping, seed, whole_number

Path: TypeAlias = str | os.PathLike[str]
Alignment: TypeAlias = Path | Iterable[str] | Mapping[str, str]

_KEYWORDS = {"fix": "fixed"} | {name: name for name in ("temperature", "gibbs_steps", "first_residue")}


@dataclass(repr=False, eq=False)
class SequenceRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, OneLayer):
    """An RBM of aligned proteins, RNA or DNA, as ``rbm train`` gives for an alignment.

    Each method takes an alignment as the path of a FASTA, A2M or A3M file, as a list of aligned
    sequences, or as a dict of them by their names. Sites are counted from 0.

    Parameters
    ----------
    n_components : int, optional
        The number of hidden units.
    identity : float, optional
        The share of the sites at which two sequences must agree to share their weight. With 1 only
        copies do, and with 0 every sequence counts once.
    alphabet : {"protein", "rna", "dna"}, optional
        What the sequences are, if not what their letters suggest.
    **others
        The other parameters are those of `RBM`, but for the types of the columns.

    Attributes
    ----------
    letters_ : str
        The alphabet, with the gap last.
    motifs_ : ndarray of shape (n_components, n_sites, n_letters)
        Each hidden unit's weights, which sum to zero at each site.
    config_, history_, report_, n_iter_
        As in `RBM`.
    """

    _: KW_ONLY
    identity: float | None = None
    alphabet: str | None = None

    _PARAMETERS: ClassVar[dict[str, str]] = {"identity": "identity", "alphabet": "alphabet"}
    _KINDS: ClassVar[tuple[str, ...]] = ("rbm",)

    def fit(self, X: Alignment, y: Any = None, sample_weight: Any = None) -> Self:
        """Train a new model.

        Parameters
        ----------
        X : alignment
            The family.
        y : ignored
            It is there for pipelines.
        sample_weight : array-like of shape (n_sequences,), optional
            How much each sequence counts, in place of the weights by identity.

        Returns
        -------
        self
            The fitted estimator.
        """
        own = weights(sample_weight, np.size(sample_weight))
        settings = as_json(self._settings())
        return self._keep(
            *_native.train(self._runner(), str(self.device), settings, _data("X", X), None, own)
        )

    def transform(self, X: Alignment) -> NDArray[np.float32]:
        """Compute the mean of each hidden unit.

        Parameters
        ----------
        X : alignment
            Sequences that are aligned to the model's sites.

        Returns
        -------
        features : ndarray of shape (n_sequences, n_components)
            In the order of the sequences.
        """
        return self._fitted().features(self._runner(), "{}", _data("X", X))

    def free_energy(self, X: Alignment) -> NDArray[np.float32]:
        """Compute each sequence's free energy, as ``rbm score`` does.

        Parameters
        ----------
        X : alignment
            Sequences that are aligned to the model's sites.

        Returns
        -------
        free_energy : ndarray of shape (n_sequences,)
            A lower one fits the family better.
        """
        return self._fitted().free_energies(self._runner(), "{}", _data("X", X)).ravel()

    def score(self, X: Alignment, y: Any = None) -> float:
        """Compute the mean log-likelihood, in nats a sequence, as `RBM.score` does.

        Parameters
        ----------
        X : alignment
            Sequences that are aligned to the model's sites. Each counts once.
        y : ignored
            It is there for pipelines.

        Returns
        -------
        log_likelihood : float
            Higher is better.
        """
        return self._fitted().log_likelihood(self._runner(), "{}", _data("X", X), None)

    def contacts(self) -> NDArray[np.float32]:
        """Score each pair of sites, by how strongly the model couples them.

        Returns
        -------
        scores : ndarray of shape (n_sites, n_sites)
            The higher one is, the likelier its sites touch in the fold.
        """
        return self._family().contacts(self._runner())

    def ranked_contacts(self, min_separation: int = 5) -> list[tuple[int, int, float]]:
        """List the pairs of sites, with the likeliest contact first.

        Parameters
        ----------
        min_separation : int, default=5
            Nearer sites touch in any fold, and so are left out.

        Returns
        -------
        pairs : list of tuple
            Two sites and their score.
        """
        return self._family().ranked_contacts(
            self._runner(), whole_number("min_separation", min_separation, 0)
        )

    def mutations(
        self,
        reference: Alignment,
        variants: Path | Iterable[str] | None = None,
        *,
        first_residue: int | None = None,
    ) -> dict[str, float]:
        """Score mutants by the reference's free energy less their own. A higher score is fitter.

        Parameters
        ----------
        reference : str or alignment
            The wild type, aligned to the model's sites. Of an alignment, it is the first sequence.
        variants : list of str or path-like, optional
            Names such as ``"V29A"`` and ``"V29A:K30R"``, or a file of them. The default is every
            single mutant.
        first_residue : int, optional
            The number of the reference's first residue. It is 1 unless its name ends as ``/24-286`` does.

        Returns
        -------
        scores : dict
            By the variants' names. One with a stop, or with a change at no site, has NaN.
        """
        family = self._family()
        if (
            isinstance(reference, str)
            and re.fullmatch("[A-Za-z-]+", reference)
            and not os.path.isfile(reference)
        ):
            reference = [reference]
        if first_residue is not None:
            first_residue = whole_number("first_residue", first_residue, 0, 2**31)
        scores = family.mutations(
            self._runner(_KEYWORDS), _data("reference", reference), first_residue, _variants(variants)
        )
        return dict(scores)

    def sample(
        self,
        n_samples: int = 1,
        *,
        temperature: float = 1.0,
        fixed: Mapping[int, str] | None = None,
        gibbs_steps: int | None = None,
        random_state: RandomState = None,
    ) -> list[str]:
        """Draw new sequences.

        Parameters
        ----------
        n_samples : int, default=1
            How many.
        temperature : float, default=1.0
            Below 1, they are likelier and more alike.
        fixed : dict, optional
            The letters to hold from each of some sites on, such as ``{1: "C", 32: "GGC"}``.
        gibbs_steps : int, default=2000
            The steps of each chain.
        random_state : int or RandomState, optional
            The seed of the chains, in place of the estimator's own.

        Returns
        -------
        sequences : list of str
            They are aligned, with ``-`` for a gap.
        """
        family = self._family()
        last = len(self._description["levels"]) - 1
        held = mapping("fixed", fixed).items()
        settings = {
            "count": whole_number("n_samples", n_samples, 1, 2**31 // (last + 1)),
            "temperature": temperature,
            "fix": [
                f"{whole_number('a site in fixed', site, 0, last) + 1}={letters}" for site, letters in held
            ],
            "gibbs_steps": gibbs_steps,
            "seed": seed(self.random_state if random_state is None else random_state),
        }
        return family.sample(self._runner(_KEYWORDS), as_json(settings))

    @property
    def letters_(self) -> str:
        """The alphabet, with the gap last."""
        self._fitted()
        return str(self._description["alphabet"])

    @property
    def motifs_(self) -> NDArray[np.float32]:
        """The weights, by hidden unit, site and letter."""
        return self._family().motifs(self._runner())

    def _family(self) -> _native.Family:
        return _native.Family(self._fitted())

    def _hold(self, model: _native.Model) -> None:
        if not json.loads(model.describe())["alphabet"]:
            raise ValueError("the model is not of an alignment; RBM takes tables")
        super()._hold(model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def _lines(name: str, items: Any) -> list[str]:
    """Refuse what would not be one line of a file each."""
    lines = list(items) if isinstance(items, Iterable) else [items]
    for line in lines:
        if not isinstance(line, str) or not line.strip() or re.search("[\n\r]|^[>#;]", line):
            raise ValueError(f"{name} must be a path or strings of one line each, but has {line!r:.60}")
    return lines


def _data(name: str, alignment: Alignment) -> _native.Data:
    if isinstance(alignment, str | os.PathLike):
        return _native.Data.file(alignment)
    is_named = isinstance(alignment, Mapping)
    sequences = _lines(name, alignment.values() if isinstance(alignment, Mapping) else alignment)
    names = _lines(name, map(str, alignment)) if is_named else range(len(sequences))
    records = zip(names, sequences, strict=True)
    return _native.Data.text(name, "".join(f">{own}\n{letters}\n" for own, letters in records))


def _variants(variants: Path | Iterable[str] | None) -> _native.Data | None:
    if variants is None:
        return None
    if isinstance(variants, str | os.PathLike):
        return _native.Data.file(variants)
    return _native.Data.text("variants", "\n".join(_lines("variants", variants)))
