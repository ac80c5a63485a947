"""The one result type that every method returns. Arrays are frames × channels unless noted."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.methods.settings import Settings

#: The values of forced cells. Forced labels are an int8 array of them, never changed in place.
TARGET, FREE, BACKGROUND = 1, 0, -1
UNKNOWN = "[unknown]"


@dataclass(frozen=True)
class Word:
    """Times count from the start of the recording's samples. `typed` words are the user's."""

    word: str
    start_s: float
    end_s: float
    confidence: float
    typed: bool = False


@dataclass(frozen=True)
class Talker:
    """`timeline` holds the words and the stretches of `UNKNOWN` speech, in order of time."""

    timeline: tuple[Word, ...] = ()

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for word in self.timeline if word.word != UNKNOWN)

    @property
    def unknown(self) -> tuple[Word, ...]:
        return tuple(word for word in self.timeline if word.word == UNKNOWN)

    @property
    def transcript(self) -> str:
        return " ".join(word.word for word in self.timeline)


@dataclass(frozen=True)
class Choice:
    """How the target was chosen, in a phrase. `speaker` names the profile that matched."""

    how: str
    close_call: bool = False
    no_match: bool = False
    speaker: str | None = None


@dataclass(frozen=True, eq=False)
class Layers:
    """The evidence that a method used, for views and exports. None where it has no such stage."""

    harmonic: Array | None = None  # int8: 0 inharmonic, 1 and 2 the two pitches
    watershed: Array | None = None  # int32 ids before onset grouping, 0 for none
    onset_groups: Array | None = None  # int32 ids after it
    pitch_hz: Array | None = None  # frames × 2, NaN where unvoiced
    speaker_score: Array | None = None  # per frame
    frame_weights: Array | None = None  # per frame, after forced labels


@dataclass(frozen=True, eq=False)
class Result:
    """A decoding. The target is the first talker, even if it says nothing; silence has none.

    `soft_mask` and `other_mask` are each talker's share of a cell; the rest is nobody's.
    `fragments` numbers the clickable regions from 1, with 0 for none. Forcing never changes it.
    `doubt`, indexed by fragment number, is how much that label is worth a look, where the method
    can tell. `swap_points_s` are the times at which the talkers may have been exchanged.
    `notes` tell the user what else happened, such as fragments merged to bound the search.
    `decoded_frames` is below the frame count only in the partial results of a long recording.
    """

    settings: Settings
    talkers: tuple[Talker, ...]
    choice: Choice
    soft_mask: Array
    other_mask: Array
    fragments: Array
    forced: Array
    model_hash: str
    vocabulary: tuple[str, ...]
    decoded_frames: int
    layers: Layers = field(default_factory=Layers)
    doubt: Array | None = None
    swap_points_s: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def mask(self) -> Array:
        """The cells labelled as the target."""
        return self.soft_mask > np.float32(0.5)

    @property
    def target(self) -> Talker:
        return self.talkers[0] if self.talkers else Talker()

    @property
    def other(self) -> Talker:
        return self.talkers[1] if len(self.talkers) > 1 else Talker()
