"""Decoding a ratemap through a known mask with a model's Gaussians."""

from sfd_engine.basics import Array
from sfd_engine.methods.result import Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.words import timeline
from sfd_engine.models.model import Model
from sfd_engine.search.confidence import confidences
from sfd_engine.search.missing_data import Cells, labelling_scores
from sfd_engine.search.viterbi import search


def decode_soft_mask(
    model: Model, ratemap: Array, soft_mask: Array, settings: Settings, gender: str | None = None
) -> tuple[Word, ...]:
    """The words, where each cell is present with the mask's probability and otherwise masked."""
    models = model.ratemap_models(gender)
    cells = Cells.of_mask(ratemap, soft_mask)
    scores = labelling_scores(models.gaussians, cells, settings.fragment.alpha)
    path = search(scores, models.loop, word_penalty=10, word_count=settings.word_count)
    return timeline(path, confidences(scores, models.loop, path, 0.05, 10))
