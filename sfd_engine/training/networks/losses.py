"""What the networks are taught."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.training.networks.layers import VOICE_SIZE, Acoustic, Grouping, Voice
from sfd_engine.training.networks.mixtures import IGNORE
from sfd_engine.training.networks.teaching import teaching_masks

_SWAPPED = [1, 0, 2]
_VOICE_SCALE, _VOICE_MARGIN = 20.0, 0.1
_BOND_STEPS, _FAR_BOND = 15, 0.08
_WORDS_TEACH_MASKS = 0.1  # the share of the acoustic loss's gradient that reaches the masks


def _cross_entropy(scores: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """The mean over the labelled items, and zero if there are none."""
    total = functional.cross_entropy(scores, labels, reduction="sum", label_smoothing=smoothing)
    return total / (labels != IGNORE).sum().clamp(min=1)


def bond_loss(bonds: Tensor, shares: Tensor, weights: Tensor) -> Tensor:
    """For each mixture, the squared error of the bonds' products, over weighted pairs of cells.

    Near pairs count most. The sum over pairs is taken through each step's Gram matrix.
    """
    weights = weights.unflatten(1, (-1, FRAMES_PER_STEP))
    lean = (weights * (shares[:, 0] - shares[:, 1]).reshape(weights.shape)).sum(2)
    weights = weights.sum(2)
    lean = lean / weights
    weighted = bonds * weights[..., None]
    steps = torch.arange(bonds.shape[1], device=bonds.device)
    nearness = torch.exp(-(steps[:, None] - steps).abs() / _BOND_STEPS) + _FAR_BOND

    def paired(sums: Tensor) -> Tensor:
        sums = sums.reshape(*bonds.shape[:2], -1)
        return (sums * (nearness @ sums)).sum((1, 2))

    own, shared = paired(weighted.mT @ bonds), paired((weighted * lean[..., None]).sum(2))
    return (own - 2 * shared + paired((weights * lean**2).sum(2))) / paired(weights.sum(2))


class Networks(nn.Module):
    """The three networks, which learn side by side from the same mixtures."""

    def __init__(self, voice_count: int) -> None:
        super().__init__()
        self.grouping, self.acoustic, self.voice = Grouping(), Acoustic(), Voice()
        self.voices = nn.Parameter(functional.normalize(torch.randn(voice_count, VOICE_SIZE)))

    def forward(self, batch: dict[str, Tensor], rng: np.random.Generator) -> dict[str, Tensor]:
        """The losses of a batch."""
        ratemap, shares = batch["ratemap"], batch["shares"]
        logits, bonds = self.grouping(ratemap, batch["spectrum"])
        log_masks = logits.log_softmax(1)
        # A permutation-invariant cross-entropy, weighted by the root of each cell's amplitude.
        weights = ratemap * ratemap.sqrt() + 0.01
        weighted = shares * (weights / weights.mean((1, 2), keepdim=True))[:, None]
        frame_losses = torch.stack(
            [-(truth * log_masks).sum(1).mean(-1) for truth in (weighted, weighted[:, _SWAPPED])]
        )
        losses = {"grouping": (frame_losses.mean(-1).amin(0) * batch["separable"]).mean()}
        with torch.autocast(ratemap.device.type, enabled=False):
            losses["bonds"] = (bond_loss(bonds, shares, weights) * batch["separable"]).mean()
            masks = log_masks[:, :2].exp()
            taught = _WORDS_TEACH_MASKS * batch["separable"][:, None, None, None]
            masks = masks.detach() + taught * (masks - masks.detach())
            masks = teaching_masks(rng, masks, bonds.detach(), ratemap, shares)
        ratemaps, own = ratemap.repeat_interleave(2, 0), masks.flatten(0, 1)
        log_states = self.acoustic(ratemaps, own, masks.flip(1).flatten(0, 1))
        losses["acoustic"] = _cross_entropy(log_states.flatten(0, 1), batch["states"].ravel(), 0.02)

        own = own.detach()
        voiced = self.voice(ratemaps, batch["spectrum"].repeat_interleave(2, 0), own)
        steps = voiced.weights * voiced.vectors
        # A short stretch must tell the voice too, because a swap is judged on one.
        start = int(rng.integers(steps.shape[1] - 40))
        part = steps[:, start : start + 40].sum(1)
        heard = (ratemaps * own)[:, 2 * start : 2 * start + 80].mean((1, 2)) > 0.05
        voices = batch["voices"].ravel()
        labels = torch.cat([voices, torch.where(heard, voices, IGNORE)])
        vectors = functional.normalize(torch.cat([steps.sum(1), part]), dim=1, eps=1e-3)
        cosines = (vectors @ functional.normalize(self.voices, dim=1).T).float()
        margins = _VOICE_MARGIN * functional.one_hot(labels.clamp(min=0), len(self.voices))
        losses["voice"] = _cross_entropy(_VOICE_SCALE * (cosines - margins), labels)
        odds = 10 * (vectors[: len(voices)] * self.voice.female).sum(1)
        genders = torch.stack([torch.zeros_like(odds), odds], 1)
        losses["gender"] = _cross_entropy(genders, batch["female"].ravel())
        return losses
