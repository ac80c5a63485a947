"""Voices as the voice network hears them: unit vectors, compared by their cosine."""

from weakref import WeakKeyDictionary

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.ratemap import ratemap
from sfd_engine.features.spectrum import spectrum
from sfd_engine.models.networks import Networks
from sfd_engine.models.profile import Profile

_PIECE_FRAMES = 400
_MOST_PIECES = 10
_voices: WeakKeyDictionary[Profile, dict[str, Array]] = WeakKeyDictionary()


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def profile_voice(profile: Profile, networks: Networks) -> Array:
    """The voice of a profile, from pieces spread evenly over its speech."""
    known = _voices.setdefault(profile, {})
    if networks.hash not in known:
        pieces = spans(GRID.frame_count(len(profile.signal)), _PIECE_FRAMES, 0)
        sums = []
        for span in pieces[:: -(-len(pieces) // _MOST_PIECES)]:
            signal = profile.signal[span.core.start * GRID.hop : span.core.stop * GRID.hop]
            cells, bins = ratemap(signal), spectrum(signal)
            speech = networks.masks(cells, bins).sum(0, keepdims=True)
            sums.append(networks.voices(cells, bins, speech)[0].sum((0, 1)))
        known[networks.hash] = unit(np.sum(sums, 0))
    return known[networks.hash]
