"""Voices as the voice network hears them: unit vectors, compared by their cosine."""

from weakref import WeakKeyDictionary

import numpy as np

from sfd_engine.audio.room import coloured_noise, in_room, room_response
from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.ratemap import ratemap
from sfd_engine.features.scene import level_gain
from sfd_engine.features.spectrum import spectrum
from sfd_engine.models.networks import Networks
from sfd_engine.models.profile import Profile

_PIECE_FRAMES = 400
_MOST_PIECES = 8
_RT60_S, _NOISE_RMS = 0.35, 0.2
_voices: WeakKeyDictionary[Profile, dict[str, Array]] = WeakKeyDictionary()


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _voice(signal: Array, networks: Networks) -> Array:
    signal = (signal * level_gain(signal)).astype(np.float32)
    cells, bins = ratemap(signal), spectrum(signal)
    speech = networks.streams(cells, bins)[0].sum(0, keepdims=True)
    return networks.voices(cells, bins, speech)[0].sum((0, 1))


def profile_voices(profile: Profile, networks: Networks) -> Array:
    """A profile's voice as it is, in a room, and in a room with noise.

    Each comes from pieces spread evenly over its speech.
    """
    known = _voices.setdefault(profile, {})
    if networks.hash not in known:
        rng = np.random.default_rng(0)
        pieces = spans(GRID.frame_count(len(profile.signal)), _PIECE_FRAMES, 0)
        clean = [
            profile.signal[span.core.start * GRID.hop : span.core.stop * GRID.hop]
            for span in pieces[:: -(-len(pieces) // _MOST_PIECES)]
        ]
        rooms = [in_room(x, room_response(rng, _RT60_S)) for x in clean[::2]]
        noisy = [x + _NOISE_RMS * x.std() * coloured_noise(rng, len(x)) for x in rooms]
        sums = [sum(_voice(x, networks) for x in parts) for parts in (clean, rooms, noisy)]
        known[networks.hash] = unit(np.array(sums))
    return known[networks.hash]
