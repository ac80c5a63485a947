import numpy as np
import pytest

from sfd_engine.fragments.inharmonic import group_onsets, watershed_fragments


def cells_of(level_db):
    return (10 ** (level_db / 60)).astype(np.float32)


@pytest.mark.parametrize(("depth_db", "count"), [(0, 3), (5, 2), (14, 1)])
def test_only_troughs_deeper_than_the_setting_divide(depth_db, count):
    ridge_db = np.interp(np.arange(121), np.arange(7) * 20, [-20, -5, -8, -4, -15, -3, -20])
    cells = cells_of(ridge_db[:, None] - np.abs(np.arange(9) - 4))
    numbers = watershed_fragments(cells, np.ones(cells.shape, bool), depth_db)
    assert np.unique(numbers).tolist() == list(range(1, count + 1))
    assert (numbers[77, 4] != numbers[83, 4]) == (count > 1)


def test_fragments_keep_out_of_harmonic_cells_and_silence():
    level_db = np.full((30, 20), -10.0)
    level_db[20:] = -60
    region = np.ones(level_db.shape, bool)
    region[:, 10] = False
    expected = np.zeros(level_db.shape, int)
    expected[:20, :10], expected[:20, 11:] = 1, 2
    assert np.array_equal(watershed_fragments(cells_of(level_db), region, 3), expected)


def test_fragments_that_start_together_are_grouped():
    numbers = np.array([[1, 0, 4, 0], [1, 3, 4, 2], [0, 3, 5, 2]])
    assert group_onsets(numbers).tolist() == [[1, 0, 1, 0], [1, 2, 1, 2], [0, 2, 3, 2]]
