"""The immutable values that pass between the window and its workers."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import FREE, Result, Word
from sfd_engine.methods.settings import Settings
from sfd_gui.regions import FragmentIndex
from sfd_gui.sound import Sound

#: A word and the number of its talker, 0 for the target.
Spoken = tuple[int, Word]


@dataclass(frozen=True, eq=False)
class Edits:
    """All that the user decides about one recording. Undo goes back to an earlier one."""

    sound: Sound
    settings: Settings
    forced: Array
    typed: tuple[Spoken, ...] = ()

    @classmethod
    def fresh(cls, recording: Recording, settings: Settings) -> "Edits":
        """Slow, so a worker calls it."""
        sound = Sound.of(recording)
        forced = np.zeros((sound.scene.frame_count, GRID.channels), np.int8)
        return cls(sound, settings, forced)

    @property
    def recording(self) -> Recording:
        return self.sound.scene.recording

    def decodes_like(self, other: "Edits") -> bool:
        same = self.sound is other.sound and self.forced is other.forced
        return same and self.settings == other.settings


@dataclass(frozen=True, eq=False)
class Outcome:
    """The decoding of some edits, and the `automatic` one without their forced labels.

    It is not `complete` while pieces or Whisper's words are still to come.
    """

    edits: Edits
    result: Result
    index: FragmentIndex
    automatic: Result | None = None
    complete: bool = True

    def answers(self, edits: Edits) -> bool:
        """Whether some edits, such as those after an undo, have come back to this outcome's."""
        same = edits.sound is self.edits.sound and edits.settings == self.edits.settings
        return same and np.array_equal(edits.forced, self.edits.forced)

    def followers(self, frames: Array | slice) -> Array:
        """The cells of the fragments that changed their label without being forced."""
        result = self.result
        numbers = result.fragments[frames]
        if self.automatic is None or self.automatic is result:
            return np.zeros(numbers.shape, bool)
        free = result.forced[frames] == FREE
        flipped = (result.soft_mask[frames] > 0.5) != (self.automatic.soft_mask[frames] > 0.5)
        flipped &= free
        if not self.index.count or not flipped.any():
            return flipped
        sizes = np.bincount(numbers[free], minlength=self.index.count + 1)
        followed = 2 * np.bincount(numbers[flipped], minlength=len(sizes)) > sizes
        followed[0] = False
        return followed[numbers] & free
