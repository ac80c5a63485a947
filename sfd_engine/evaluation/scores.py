"""All the scores of one result."""

from dataclasses import dataclass

from sfd_engine.evaluation.masks import MaskScores, mask_scores, resembled_source
from sfd_engine.evaluation.words import WordErrors, best_pairing, word_errors
from sfd_engine.features.scene import Scene
from sfd_engine.methods.result import Result


@dataclass(frozen=True)
class Scores:
    """`source` is the source and reference that the target was scored against.

    `pairing` has the errors of each reference under the better pairing with the two transcripts.
    A score is None where the recording lacks the reference or the sources that it needs.
    """

    source: int = 0
    target: WordErrors | None = None
    other: WordErrors | None = None
    pairing: tuple[WordErrors, WordErrors] | None = None
    masks: MaskScores | None = None

    @property
    def both(self) -> WordErrors | None:
        """The errors of both talkers (cpWER)."""
        return self.pairing[0] + self.pairing[1] if self.pairing else None


def _heard(result: Result) -> list[list[str]]:
    return [[word.word for word in talker.words] for talker in (result.target, result.other)]


def target_source(scene: Scene, result: Result) -> int:
    """Which of the recording's talkers the result took as its target, by its mask or its words."""
    if len(scene.recording.sources) == 2 and result.mask.any():
        return resembled_source(scene, result.mask)
    if len(scene.recording.references) == 2:
        return best_pairing(scene.recording.references, _heard(result))[0]
    return 0


def score(
    scene: Scene, result: Result, source: int | None = None, criterion_db: float = 0.0
) -> Scores:
    """Score the target as one source of the recording, by default as the one that it resembles."""
    source = target_source(scene, result) if source is None else source
    references, heard = scene.recording.references, _heard(result)
    target, other = (
        word_errors(references[index], words) if index < len(references) else None
        for index, words in zip((source, 1 - source), heard, strict=True)
    )
    pairing = best_pairing(references, heard)[1] if len(references) == 2 else None
    masks = None
    if len(scene.recording.sources) == 2:
        a_priori = scene.a_priori_mask(source, criterion_db)
        masks = mask_scores(result.mask, a_priori, scene.ratemap, result.fragments)
    return Scores(source, target, other, pairing, masks)
