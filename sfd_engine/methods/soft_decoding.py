"""Words from a ratemap and what is known of its cells, by missing-data decoding."""

from sfd_engine.basics import Array
from sfd_engine.methods.result import Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.words import timeline
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.model import Model
from sfd_engine.search.confidence import confidences
from sfd_engine.search.missing_data import Cells, Scorer
from sfd_engine.search.viterbi import search

_WORD_PENALTY = 5.0
_CONFIDENCE_SCALE = 0.025


class CellDecoder:
    """One talker's word models. After a small change to the cells it decodes again quickly."""

    def __init__(self, models: WordModels, alpha: float) -> None:
        self._loop, self._scorer = models.loop, Scorer(models.gaussians, alpha)

    def decode(
        self, cells: Cells, word_count: int | None = None, priors: Array | None = None
    ) -> tuple[tuple[Word, ...], Array]:
        """The words, and whether each fragment is the talker's. `priors` add to the rows."""
        scores = self._scorer(cells)
        if priors is not None:
            scores = scores + priors.astype(scores.dtype)[:, None]
        path = search(
            scores,
            self._loop,
            lattice=cells.lattice,
            word_penalty=_WORD_PENALTY,
            word_count=word_count,
        )
        sureness = confidences(scores, self._loop, path, _CONFIDENCE_SCALE, _WORD_PENALTY)
        return timeline(path, sureness), path.labels


def decode_soft_mask(
    model: Model, ratemap: Array, soft_mask: Array, settings: Settings
) -> tuple[Word, ...]:
    """The words, where each cell is present with the mask's probability and otherwise masked."""
    decoder = CellDecoder(model.pooled, settings.fragment.alpha)
    return decoder.decode(Cells.of_mask(ratemap, soft_mask), settings.word_count)[0]
