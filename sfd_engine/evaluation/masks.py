"""A labelling against the a priori mask."""

from dataclasses import astuple, dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.features.scene import Scene


@dataclass(frozen=True)
class Detection:
    """Amounts of cells or of energy, which pool by addition. The rates are in percent."""

    hits: float = 0.0
    misses: float = 0.0
    false_alarms: float = 0.0
    rejections: float = 0.0

    def __add__(self, other: "Detection") -> "Detection":
        return Detection(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def hit(self) -> float:
        return _percent(self.hits, self.hits + self.misses)

    @property
    def false_alarm(self) -> float:
        return _percent(self.false_alarms, self.false_alarms + self.rejections)

    @property
    def hit_minus_fa(self) -> float:
        return self.hit - self.false_alarm


@dataclass(frozen=True)
class MaskScores:
    """`pure_energy` is the part of `fragment_energy` that is its own fragment's main source's."""

    by_cell: Detection = Detection()
    by_energy: Detection = Detection()
    pure_energy: float = 0.0
    fragment_energy: float = 0.0

    def __add__(self, other: "MaskScores") -> "MaskScores":
        return MaskScores(
            self.by_cell + other.by_cell,
            self.by_energy + other.by_energy,
            self.pure_energy + other.pure_energy,
            self.fragment_energy + other.fragment_energy,
        )

    @property
    def purity(self) -> float | None:
        """In percent; None for a method without fragments."""
        return _percent(self.pure_energy, self.fragment_energy) if self.fragment_energy else None


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def fragment_sums(fragments: Array, values: Array) -> Array:
    """The sum of some values over each fragment, indexed by its number."""
    return np.bincount(fragments.ravel(), values.ravel())


def mask_scores(mask: Array, a_priori: Array, ratemap: Array, fragments: Array) -> MaskScores:
    energy = cell_energy(ratemap)
    outcomes = (mask & a_priori, ~mask & a_priori, mask & ~a_priori, ~mask & ~a_priori)
    own, whole = (fragment_sums(fragments, e)[1:] for e in (energy * a_priori, energy))
    return MaskScores(
        Detection(*(int(np.count_nonzero(cells)) for cells in outcomes)),
        Detection(*(float(energy.sum(where=cells, dtype=np.float64)) for cells in outcomes)),
        float(np.maximum(own, whole - own).sum()),
        float(whole.sum()),
    )


def resembled_source(scene: Scene, mask: Array) -> int:
    """The clean source, 0 or 1, of whose cells a mask keeps the greater share, by amplitude."""
    first, amplitude = scene.a_priori_mask(), scene.ratemap**3
    shares = [
        _percent(amplitude.sum(where=cells & mask), amplitude.sum(where=cells))
        for cells in (first, ~first)
    ]
    return int(shares[1] > shares[0])
