"""What workers find out about a result after it is shown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import Array
from sfd_engine.methods.result import BACKGROUND, TARGET, Result
from sfd_gui.changes import WordChanges
from sfd_gui.regions import Region, patches
from sfd_gui.state import Edits, Outcome, Spoken

if TYPE_CHECKING:
    from sfd_engine.evaluation.scores import Scores

_BLOCK_FRAMES = 6000
_VOICED_SHARE, _VOICED_FRAMES = 0.6, 6


@dataclass(frozen=True, eq=False)
class Measures:
    """`forced_starts` has the first frame of each patch of forced cells."""

    scores: "Scores"
    wrong: frozenset[Spoken]
    forced_starts: Array
    followers: int
    unknown_share: float
    a_priori_frames: Array | None


@dataclass(frozen=True, eq=False)
class Compared:
    """Another method's answer to the same edits, or the `error` that says why it has none."""

    edits: Edits
    result: Result | None = None
    scores: "Scores | None" = None
    elapsed_s: float = 0.0
    error: str = ""


@dataclass(frozen=True, eq=False)
class Preview:
    """What would happen to the words if a region had the other label."""

    region: Region
    changes: WordChanges


def measure(outcome: Outcome, shown: Result, criterion_db: float) -> Measures:
    from sfd_engine.evaluation.frames import a_priori_frames
    from sfd_engine.evaluation.scores import score
    from sfd_engine.evaluation.words import align

    scene = outcome.edits.sound.scene
    scores = score(scene, shown, criterion_db=criterion_db)
    references, wrong = scene.recording.references, set()
    for talker, source in enumerate((scores.source, 1 - scores.source)):
        if source < len(references):
            words = (shown.other if talker else shown.target).words
            correct = align(references[source], [word.word for word in words]).correct
            wrong |= {(talker, w) for w, right in zip(words, correct, strict=True) if not right}
    starts = _patch_starts(outcome.edits.forced)
    followers: set[int] = set()
    for start in range(0, scene.frame_count if len(starts) else 0, _BLOCK_FRAMES):
        frames = slice(start, start + _BLOCK_FRAMES)
        followers.update(np.unique(shown.fragments[frames][outcome.followers(frames)]).tolist())
    return Measures(
        scores,
        frozenset(wrong),
        starts,
        len(followers - {0}),
        _unknown_share(shown),
        a_priori_frames(scene, scores.source) if scene.recording.sources else None,
    )


def heard_pitch_hz(edits: Edits, region: Region) -> float | None:
    """The median pitch of a region heard alone, if it is mostly voiced."""
    from sfd_engine.features.scene import Scene
    from sfd_engine.fragments.pitch_tracks import clean_pitch

    recording = edits.recording
    mask = region.labelled(np.zeros(edits.forced.shape, bool), True)
    scene = Scene(Recording(resynthesise(recording, mask, region.frames), recording.rate_hz))
    pitch_hz = clean_pitch(scene.signal, scene.ratemap)
    voiced = np.isfinite(pitch_hz)
    clear = voiced.mean() > _VOICED_SHARE and voiced.sum() >= _VOICED_FRAMES
    return float(np.median(pitch_hz[voiced])) if clear else None


def _unknown_share(result: Result) -> float:
    unknown_s = sum(w.end_s - w.start_s for talker in result.talkers for w in talker.unknown)
    spoken_s = sum(w.end_s - w.start_s for talker in result.talkers for w in talker.timeline)
    return unknown_s / spoken_s if spoken_s else 0.0


def _patch_starts(forced: Array) -> Array:
    used = forced.any(axis=1)
    frames = np.flatnonzero(used | np.roll(used, 1))  # a free frame keeps the patches apart
    starts = []
    for label in (TARGET, BACKGROUND):
        numbered, count = patches(forced[frames] == label)
        rows, channels = np.nonzero(numbered)
        first = np.full(count + 1, len(frames))
        np.minimum.at(first, numbered[rows, channels], rows)
        starts.append(frames[first[1:]])
    return np.sort(np.concatenate(starts))
