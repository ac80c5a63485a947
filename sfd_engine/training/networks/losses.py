"""What the networks are taught."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sfd_engine.training.networks.layers import VOICE_SIZE, Acoustic, Grouping, Voice
from sfd_engine.training.networks.mixtures import IGNORE

_SWAPPED = [1, 0, 2]
_VOICE_SCALE, _VOICE_MARGIN = 20.0, 0.1


def _cross_entropy(scores: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """The mean over the labelled items, and zero if there are none."""
    total = functional.cross_entropy(scores, labels, reduction="sum", label_smoothing=smoothing)
    return total / (labels != IGNORE).sum().clamp(min=1)


def _teaching_masks(masks: Tensor, frame_losses: Tensor, shares: Tensor) -> Tensor:
    """The grouping network's masks as the later networks will meet them.

    Long swaps of talker are undone, since that is for the search over groups and for the user.
    Some masks are a priori,
    some hardened, and some have a patch set to certain, as a click would.
    """
    batch, _, frames, channels = masks.shape
    advantage = functional.avg_pool1d((frame_losses[0] - frame_losses[1])[:, None], 101, 1, 50)
    masks = torch.where(advantage[..., None] > 0, masks.flip(1), masks)
    first = shares[:, :1] > shares[:, 1:2]
    a_priori = torch.cat([first, ~first], 1).float()
    for i, draw in enumerate(torch.rand(batch).tolist()):
        if draw < 0.12 and shares[i, 1].any():
            masks[i] = a_priori[i]
        elif draw < 0.17:
            masks[i] = (masks[i] > 0.5).float()
        elif draw < 0.4:
            t, c = int(torch.randint(frames, ())), int(torch.randint(channels - 8, ()))
            patch = (i, slice(None), slice(t, t + 20), slice(c, c + 20))
            masks[patch] = (shares[:, :2][patch] > 0.5).float()
    return masks


class Networks(nn.Module):
    """The three networks, which learn side by side from the same mixtures."""

    def __init__(self, voice_count: int) -> None:
        super().__init__()
        self.grouping, self.acoustic, self.voice = Grouping(), Acoustic(), Voice()
        self.voices = nn.Parameter(functional.normalize(torch.randn(voice_count, VOICE_SIZE)))

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The losses of a batch."""
        ratemap, shares = batch["ratemap"], batch["shares"]
        log_masks = self.grouping(ratemap, batch["spectrum"]).log_softmax(1)
        # A permutation-invariant cross-entropy, weighted by the root of each cell's amplitude.
        weights = ratemap * ratemap.sqrt() + 0.01
        weighted = shares * (weights / weights.mean((1, 2), keepdim=True))[:, None]
        frame_losses = torch.stack(
            [-(truth * log_masks).sum(1).mean(-1) for truth in (weighted, weighted[:, _SWAPPED])]
        )
        losses = {"grouping": (frame_losses.mean(-1).amin(0) * batch["separable"]).mean()}

        with torch.no_grad():
            masks = _teaching_masks(log_masks[:, :2].exp(), frame_losses, shares)
        ratemaps, own = ratemap.repeat_interleave(2, 0), masks.flatten(0, 1)
        log_states = self.acoustic(ratemaps, own, masks.flip(1).flatten(0, 1))
        losses["acoustic"] = _cross_entropy(log_states.flatten(0, 1), batch["states"].ravel(), 0.02)

        steps, female = self.voice(ratemaps, batch["spectrum"].repeat_interleave(2, 0), own)
        # A short stretch must tell the voice too, because a swap is judged on one.
        start = int(torch.randint(steps.shape[1] - 40, ()))
        part = steps[:, start : start + 40].sum(1)
        heard = (ratemaps * own)[:, 2 * start : 2 * start + 80].mean((1, 2)) > 0.05
        voices = batch["voices"].ravel()
        labels = torch.cat([voices, torch.where(heard, voices, IGNORE)])
        vectors = functional.normalize(torch.cat([steps.sum(1), part]), dim=1, eps=1e-3)
        cosines = (vectors @ functional.normalize(self.voices, dim=1).T).float()
        margins = _VOICE_MARGIN * functional.one_hot(labels.clamp(min=0), len(self.voices))
        losses["voice"] = _cross_entropy(_VOICE_SCALE * (cosines - margins), labels)
        odds = (vectors[: len(voices)] * female).sum(1)
        genders = torch.stack([torch.zeros_like(odds), odds], 1)
        losses["gender"] = _cross_entropy(genders, batch["female"].ravel())
        return losses
