"""Filters that copy each other, which raise the order measure without making a map."""

from typing import Any

import numpy as np

LIKENESS = 0.9


def redundancy(weights: np.ndarray, patches: np.ndarray) -> dict[str, Any]:
    """How many live filters have a near copy, and the order of the others on the ring of 8 with stride 4."""
    norms = np.linalg.norm(weights, axis=0)
    live = np.flatnonzero(norms > norms.max() / 4)
    filters = weights[:, live] / norms[live]
    is_copy = (filters.T @ filters - np.eye(len(live))).max(axis=0) > LIKENESS
    figures = {"redundant_units": int(is_copy.sum()), "distinct_order": None}
    if is_copy.mean() < 0.5:
        blocks = live[~is_copy] // 4
        apart = np.abs(blocks[:, None] - blocks)
        apart = np.minimum(apart, weights.shape[1] // 4 - apart)
        correlations = np.corrcoef(((patches @ filters[:, ~is_copy]) ** 2).T)
        classes = ((apart <= 1) & ~np.eye(len(blocks), dtype=bool), apart == 2, apart > 2)
        figures["distinct_order"] = [float(correlations[pairs].mean()) for pairs in classes]
    return figures
