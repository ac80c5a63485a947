"""The grouping network's masks as the later networks will meet them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sfd_engine.basics import Array
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.fragments.hearing import audibility, dispute
from sfd_engine.fragments.spreading import with_forced

_SWAP_FRAMES = 101


def _fragment(rng: np.random.Generator, chances: Array, bonds: Array) -> Array:
    """Cells like a fragment: those around one, drawn by `chances`, that are bonded to it."""
    seed = rng.choice(chances.size, p=chances.ravel() / chances.sum())
    frame, channel = np.unravel_index(seed, chances.shape)
    frames, channels = np.ogrid[: len(chances), : chances.shape[1]]
    reach = rng.uniform((4, 5), (16, 24))
    near = ((frames - frame) / reach[0]) ** 4 + ((channels - channel) / reach[1]) ** 4 < 1
    bonded = bonds @ bonds[frame // FRAMES_PER_STEP, channel] > 0
    return near & bonded.repeat(FRAMES_PER_STEP, 0)


def _clicked(
    rng: np.random.Generator, masks: Array, bonds: Array, ratemap: Array, lean: Array
) -> Array:
    """After up to four fragments, mostly disputed ones, were each given to their main talker."""
    forced = np.zeros(ratemap.shape, np.int8)
    chances = audibility(ratemap).astype(float) ** 2 * (dispute(masks) + 0.05) + 1e-12
    for _ in range(rng.integers(1, 5)):
        cells = _fragment(rng, chances, bonds)
        forced[cells] = 1 if (lean * ratemap**6)[cells].sum() > 0 else -1
    return with_forced(masks, bonds, ratemap, forced)


def teaching_masks(
    rng: np.random.Generator, masks: Tensor, bonds: Tensor, ratemap: Tensor, shares: Tensor
) -> Tensor:
    """Long swaps of talker are undone, since that is for the search over groups and for the user.

    Some masks are a priori, some hardened, and some have been clicked on.
    """
    lean = shares[:, 0] - shares[:, 1]
    agreement = (lean * (masks[:, 0] - masks[:, 1]).detach() * ratemap**1.5).sum(-1)
    agreement = functional.avg_pool1d(agreement[:, None], _SWAP_FRAMES, 1, _SWAP_FRAMES // 2)
    masks = torch.where(agreement[..., None] < 0, masks.flip(1), masks)
    bonds = torch.where(agreement[:, 0, ::FRAMES_PER_STEP, None, None] < 0, -bonds, bonds)
    taught = []
    for i, (pair, draw) in enumerate(zip(masks, rng.random(len(masks)), strict=True)):
        if draw < 0.08 and shares[i, 1].any():
            pair = torch.stack([lean[i] > 0, lean[i] <= 0]).float()
        elif draw < 0.11:
            pair = (pair > 0.5).float()
        elif draw < 0.4:
            given = (x.detach().cpu().numpy() for x in (pair, bonds[i], ratemap[i], lean[i]))
            pair = torch.from_numpy(_clicked(rng, *given)).to(pair)
        taught.append(pair)
    return torch.stack(taught)
