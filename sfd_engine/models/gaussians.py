"""Mixtures of diagonal Gaussians over any features: scoring, fitting and MAP adaptation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sfd_engine.basics import Array

_BLOCK_FRAMES = 2048
_SPLIT_DEVIATIONS = 0.2
_MIN_WEIGHT = 1e-4
_FIELDS = ("weights", "means", "variances")


@dataclass(frozen=True, eq=False)
class Gaussians:
    """One mixture, or one for each state of an HMM.

    `weights` is [states ×] components; `means` and `variances` are that × features.
    """

    weights: Array
    means: Array
    variances: Array

    def __getitem__(self, state: int | Array) -> "Gaussians":
        return Gaussians(self.weights[state], self.means[state], self.variances[state])

    @classmethod
    def stack(cls, mixtures: Sequence["Gaussians"]) -> "Gaussians":
        return cls(*(np.stack([getattr(m, name) for m in mixtures]) for name in _FIELDS))

    def to_arrays(self, prefix: str) -> dict[str, Array]:
        return {f"{prefix}.{name}": getattr(self, name).astype(np.float32) for name in _FIELDS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str) -> "Gaussians":
        weights, means, variances = (arrays[f"{prefix}.{name}"] for name in _FIELDS)
        if means.shape != variances.shape or means.shape[:-1] != weights.shape:
            raise ValueError(f"the shapes of {prefix} disagree")
        if not (np.isfinite(means).all() and (weights > 0).all() and (variances > 0).all()):
            raise ValueError(f"{prefix} is no mixture of Gaussians")
        return cls(weights, means, variances)

    @cached_property
    def _quadratic(self) -> tuple[Array, Array]:
        """Log densities as a linear function of features and their squares, components first."""
        means = np.moveaxis(self.means, -2, 0).reshape(self.weights.size, -1).astype(np.float64)
        precisions = 1 / np.moveaxis(self.variances, -2, 0).reshape(means.shape).astype(np.float64)
        constant = np.log(np.moveaxis(self.weights, -1, 0).ravel()) + 0.5 * np.sum(
            np.log(precisions / (2 * np.pi)) - means**2 * precisions, axis=1
        )
        slopes = np.hstack([means * precisions, -0.5 * precisions]).T
        return slopes.astype(np.float32), constant.astype(np.float32)

    def log_components(self, features: Array) -> Array:
        """Each component's weighted log density: frames × components [× states]."""
        slopes, constant = self._quadratic
        values = np.hstack([features, np.square(features)], dtype=np.float32) @ slopes
        values += constant
        return values.reshape(len(features), *self.weights.shape[::-1])

    def log_likelihood(self, features: Array) -> Array:
        """The log density of each frame: frames [× states]."""
        out = np.empty((len(features), *self.weights.shape[:-1]), np.float32)
        for start in range(0, len(features), _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            out[block] = log_sum_components(self.log_components(features[block]))
        return out

    def statistics(self, features: Array) -> tuple[Array, Array, Array]:
        """One mixture's soft counts, and its sums of features and of their squares."""
        counts = np.zeros(self.weights.shape)
        sums, squares = np.zeros((2, *self.means.shape))
        for start in range(0, len(features), _BLOCK_FRAMES):
            block = features[start : start + _BLOCK_FRAMES].astype(np.float64)
            shares = self.log_components(block)
            shares = np.exp(shares - shares.max(axis=1, keepdims=True), dtype=np.float64)
            shares /= shares.sum(axis=1, keepdims=True)
            counts += shares.sum(axis=0)
            sums += shares.T @ block
            squares += shares.T @ np.square(block)
        return counts, sums, squares


def log_sum_components(values: Array) -> Array:
    """The log of the sum of exponentials along axis 1. It overwrites `values`."""
    top = values.max(axis=1)
    values -= top[:, None]
    np.maximum(values, -50, out=values)  # denormal numbers are slow
    return top + np.log(np.exp(values, out=values).sum(axis=1))


def variance_floor(features: Array, share: float = 0.02) -> Array:
    return share * features.var(axis=0, dtype=np.float64) + 1e-8


def reestimate(mixture: Gaussians, features: Array, floor: Array, prior: float = 1e-3) -> Gaussians:
    """One EM step, in which each component's present shape counts as `prior` more frames."""
    counts, sums, squares = mixture.statistics(features)
    total = (counts + prior)[:, None]
    means = (sums + prior * mixture.means) / total
    variances = (squares + prior * (mixture.variances + mixture.means**2)) / total - means**2
    weights = counts + prior * len(counts) * mixture.weights
    weights = np.maximum(weights / weights.sum(), _MIN_WEIGHT)
    return Gaussians(weights / weights.sum(), means, np.maximum(variances, floor))


def split(mixture: Gaussians, components: int) -> Gaussians:
    """Halve the heaviest components, to reach `components` or twice the present number."""
    heavy = np.argsort(-mixture.weights, kind="stable")[: components - len(mixture.weights)]
    step = _SPLIT_DEVIATIONS * np.sqrt(mixture.variances[heavy])
    weights, means = mixture.weights.copy(), mixture.means.copy()
    weights[heavy] /= 2
    means[heavy] -= step
    return Gaussians(
        np.concatenate([weights, weights[heavy]]),
        np.concatenate([means, means[heavy] + 2 * step]),
        np.concatenate([mixture.variances, mixture.variances[heavy]]),
    )


def fit_mixture(
    features: Array, components: int, floor: Array | None = None, iterations: int = 4
) -> Gaussians:
    """Fit one mixture by splitting, with `iterations` of EM after each split. No randomness."""
    floor = variance_floor(features) if floor is None else floor
    mean, variance = features.mean(axis=0, dtype=float), features.var(axis=0, dtype=float)
    mixture = Gaussians(np.ones(1), mean[None], np.maximum(variance, floor)[None])
    while len(mixture.weights) < components:
        mixture = split(mixture, components)
        for _ in range(iterations):
            mixture = reestimate(mixture, features, floor)
    return mixture


def adapt_means(mixture: Gaussians, features: Array, relevance: float = 16.0) -> Gaussians:
    """MAP adaptation of one mixture's means, in which the old mean counts as `relevance` frames."""
    counts, sums, _ = mixture.statistics(features)
    means = (sums + relevance * mixture.means) / (counts + relevance)[:, None]
    return Gaussians(mixture.weights, means, mixture.variances)
