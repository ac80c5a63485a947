"""A recording made ready for drawing at any zoom."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sfd_engine.audio.paging import page_out
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array

if TYPE_CHECKING:
    from sfd_engine.features.scene import Scene

BLOCK = 256


@dataclass(frozen=True, eq=False)
class Sound:
    """`loudness` ranks the frames. `lows` and `highs` bound each block of samples."""

    scene: "Scene"
    loudness: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, recording: Recording) -> "Sound":
        """Slow, so a worker calls it. The window's thread then finds the ratemaps ready."""
        from sfd_engine.features.scene import Scene

        scene = Scene(recording)
        if recording.sources:
            _ = scene.source_ratemaps
        starts = np.arange(0, len(recording.samples), BLOCK)
        lows, highs = (f.reduceat(recording.samples, starts) for f in (np.minimum, np.maximum))
        page_out(recording.samples)
        return cls(scene, scene.ratemap.sum(axis=1), lows, highs)

    @cached_property
    def peak(self) -> float:
        return max(-float(self.lows.min()), float(self.highs.max()), 1e-9)
