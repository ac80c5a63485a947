"""How forced cells pull the cells that are bonded to them."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.pieces import spans
from sfd_engine.features.spectrum import FRAMES_PER_STEP, steps_of
from sfd_engine.fragments.hearing import audibility

_REACH_STEPS = 10.0
_CORE_FRAMES, _MARGIN_FRAMES = 600, 100  # the cost grows with the cube of the forced steps
_NOISE = 0.2
_ENOUGH_MASS = 8.0  # the audibility of a step's forced cells at which the noise has halved
_FORCED_LEAN = 0.85  # a fragment is forced whole, though some of it is the other talker's


def with_forced(masks: Array, bonds: Array, ratemap: Array, forced: Array) -> Array:
    """The pair of masks, given that the forced cells are the first talker's (+1) or not (-1)."""
    pulled = []
    for span in spans(len(forced), _CORE_FRAMES, _MARGIN_FRAMES):
        frames = span.frames
        piece = _spread(masks[:, frames], bonds[steps_of(frames)], ratemap[frames], forced[frames])
        pulled.append(piece[:, span.inner])
    certain = np.array([forced > 0, (forced < 0) * masks.sum(0)])
    return np.where(forced == 0, np.concatenate(pulled, 1), certain)


def _spread(masks: Array, bonds: Array, ratemap: Array, forced: Array) -> Array:
    """The masks as the forced cells pull them.

    This is the mean of a Gaussian process over each cell's lean to the first talker. Two cells
    covary by the product of their bonds, less so the further apart they are in time. Each step
    with forced cells is one observation of their mean. Cells that are sure give way less: to
    move those is for the search over groups.
    """
    lean, speech = masks[0] - masks[1], masks.sum(0)
    every = slice(None, None, FRAMES_PER_STEP)
    seen = np.flatnonzero(forced[every].any(1))
    if not len(seen):
        return masks
    weights = audibility(ratemap[every][seen]) * forced[every][seen]
    masses = np.abs(weights).sum(1) + 1e-6
    weights /= masses[:, None]
    seen_bonds = np.einsum("sc,scd->sd", weights, bonds[seen])
    surprises = _FORCED_LEAN - (weights * lean[every][seen]).sum(1)
    nearness = np.exp(-np.abs(np.arange(len(bonds))[:, None] - seen) / _REACH_STEPS)
    covariance = nearness[seen] * (seen_bonds @ seen_bonds.T)
    covariance += np.diag(_NOISE * (1 + _ENOUGH_MASS / masses))
    pulls = nearness @ (np.linalg.solve(covariance, surprises)[:, None] * seen_bonds)
    change = (bonds @ pulls[..., None].astype(np.float32))[..., 0]
    change = change.repeat(FRAMES_PER_STEP, 0)[: len(lean)] * (1 - lean**2)
    lean = np.clip(lean + change, -speech, speech)
    return np.array([speech + lean, speech - lean]) / 2
