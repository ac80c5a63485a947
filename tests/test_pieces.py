from itertools import pairwise

import numpy as np
import pytest

from sfd_engine.features.pieces import spans
from sfd_engine.methods.result import Word
from sfd_engine.methods.seams import best_cut, joined


@pytest.mark.parametrize("frame_count", [1, 699, 700, 701, 1001, 60003])
def test_the_cores_tile_the_recording_and_the_margins_surround_them(frame_count):
    frames = np.arange(frame_count)
    pieces = spans(frame_count, 500, 100)
    assert np.array_equal(np.concatenate([frames[p.frames][p.inner] for p in pieces]), frames)
    for before, after in pairwise(pieces):
        assert before.frames.stop - after.frames.start == 200


@pytest.mark.parametrize("seed", range(50))
def test_a_seam_loses_and_doubles_no_word_though_the_pieces_differ_on_times(seed):
    rng = np.random.default_rng(seed)
    edges = np.cumsum(rng.uniform(0.15, 0.6, 30))

    def heard(start_s, end_s):
        pairs = enumerate(pairwise(edges + rng.uniform(-0.04, 0.04, len(edges))))
        return [Word(str(i), a, b, 1.0) for i, (a, b) in pairs if start_s < b and a < end_s]

    pieces = heard(0, 6), heard(4, 99)
    words = joined(pieces, [best_cut(*pieces, 5.0, 0.4)])

    assert [word.word for word in words] == [str(i) for i in range(29)]
    assert all(a.end_s <= b.start_s < b.end_s for a, b in pairwise(words))
