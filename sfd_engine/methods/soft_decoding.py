"""Words from a ratemap and what is known of its cells, by missing-data decoding."""

from sfd_engine.basics import Array
from sfd_engine.methods.result import Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.words import timeline
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.model import Model
from sfd_engine.search.confidence import confidences
from sfd_engine.search.missing_data import Cells, labelling_scores
from sfd_engine.search.viterbi import search

_WORD_PENALTY = 10.0
_CONFIDENCE_SCALE = 0.05


def decode_cells(
    models: WordModels,
    cells: Cells,
    alpha: float,
    word_count: int | None = None,
    priors: Array | None = None,
) -> tuple[tuple[Word, ...], Array]:
    """The words, and whether each fragment is the talker's. `priors` add to the lattice's rows."""
    scores = labelling_scores(models.gaussians, cells, alpha)
    if priors is not None:
        scores += priors[:, None]
    path = search(
        scores,
        models.loop,
        lattice=cells.lattice,
        word_penalty=_WORD_PENALTY,
        word_count=word_count,
    )
    sureness = confidences(scores, models.loop, path, _CONFIDENCE_SCALE, _WORD_PENALTY)
    return timeline(path, sureness), path.labels


def decode_soft_mask(
    model: Model, ratemap: Array, soft_mask: Array, settings: Settings, gender: str | None = None
) -> tuple[Word, ...]:
    """The words, where each cell is present with the mask's probability and otherwise masked."""
    cells = Cells.of_mask(ratemap, soft_mask)
    models = model.ratemap_models(gender)
    return decode_cells(models, cells, settings.fragment.alpha, settings.word_count)[0]
