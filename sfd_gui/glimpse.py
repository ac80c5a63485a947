"""A first look at part of a long recording, for while a method is preparing all of it."""

from dataclasses import fields, replace

import numpy as np

from sfd_engine.audio.mixing import cut
from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import Layers, Talker
from sfd_gui.regions import FragmentIndex
from sfd_gui.state import Edits, Outcome

_GLIMPSE_S = 20.0
_LEAD_IN_S = 5.0
_WORTH_IT_S = 60.0


def glimpse_frames(edits: Edits, view_start_s: float) -> slice | None:
    """Which frames to decode first, unless the whole is soon done anyway."""
    if edits.recording.duration_s < _WORTH_IT_S or edits.settings.word_count:
        return None
    length = GRID.frames(_GLIMPSE_S)
    start = min(max(0, GRID.frames(view_start_s - _LEAD_IN_S)), len(edits.forced) - length - 1)
    return slice(start, start + length)


def glimpse(edits: Edits, frames: slice, progress: Progress) -> Outcome:
    """Some frames decoded by themselves, in their place among empty ones."""
    from sfd_engine.methods.decoder import Decoder
    from sfd_engine.methods.seams import shifted

    start_s = GRID.seconds(frames.start)
    decoder = Decoder(cut(edits.recording, start_s, GRID.seconds(frames.stop)), edits.settings)
    frames = slice(frames.start, frames.start + decoder.scene.frame_count)
    part = decoder.decode(edits.forced[frames], progress)

    def placed(values: Array) -> Array:
        whole = np.zeros((len(edits.forced), *values.shape[1:]), values.dtype)
        whole[frames] = values
        return whole

    layers = {f.name: getattr(part.layers, f.name) for f in fields(Layers)}
    result = replace(
        part,
        talkers=tuple(Talker(tuple(shifted(t.timeline, start_s))) for t in part.talkers),
        soft_mask=placed(part.soft_mask),
        other_mask=placed(part.other_mask),
        fragments=placed(part.fragments),
        forced=edits.forced,
        decoded_frames=frames.stop,
        layers=Layers(**{name: placed(v) for name, v in layers.items() if v is not None}),
        swap_points_s=(),
    )
    return Outcome(edits, result, FragmentIndex(result.fragments), complete=False)
