"""The window's own arithmetic, against independent answers."""

from types import SimpleNamespace

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QPolygonF

from sfd_engine.audio.recording import Recording
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import Talker, Word
from sfd_engine.methods.settings import Settings
from sfd_gui.changes import word_changes
from sfd_gui.measures import heard_pitch_hz
from sfd_gui.regions import FragmentIndex, Region, lassoed
from sfd_gui.state import Edits
from sfd_gui.views.painting import Axes, Columns, clock, outline


@pytest.mark.parametrize("seed", range(5))
def test_a_lasso_that_crosses_itself_agrees_with_qt(seed):
    points = np.random.default_rng(seed).uniform((-0.1, -3), (0.7, 66), (9, 2))
    polygon = QPolygonF([QPointF(*point) for point in points])
    expected = [
        [polygon.containsPoint(QPointF(t, c), Qt.FillRule.OddEvenFill) for c in range(64)]
        for t in GRID.times_s(50)
    ]
    assert np.array_equal(lassoed(points, 50).labelled(np.zeros((50, 64), bool), True), expected)


def test_the_index_finds_every_part_of_a_scattered_fragment():
    rng = np.random.default_rng(0)
    fragments, forced = rng.integers(0, 3000, (5000, 64)), rng.integers(-1, 2, (5000, 64))
    index = FragmentIndex(fragments)
    for frame, channel in rng.integers(0, (5000, 64), (10, 2)):
        found = index.at(frame, channel, forced).labelled(np.zeros(forced.shape, bool), True)
        same = (fragments == fragments[frame, channel]) & (forced == forced[frame, channel])
        assert np.array_equal(found, same)


def test_a_region_heard_alone_has_the_pitch_of_its_own_harmonics():
    time_s = np.arange(8000) / 8000
    voices = ((120, range(1, 6)), (205, range(7, 15)))
    samples = sum(np.sin(2 * np.pi * hz * n * time_s) for hz, numbers in voices for n in numbers)
    edits = Edits.fresh(Recording(samples.astype(np.float32), 8000), Settings())
    low = np.tile(GRID.centre_hz < 900, (30, 1))
    assert heard_pitch_hz(edits, Region(slice(30, 60), low)) == pytest.approx(120, rel=0.02)
    assert heard_pitch_hz(edits, Region(slice(30, 60), ~low)) == pytest.approx(205, rel=0.02)


def test_an_outline_is_as_long_as_the_borders_between_cells():
    numbers = np.random.default_rng(0).integers(0, 3, (20, 64))
    axes = Axes(QRectF(0, 0, 20, 64), 0, 0.2, -0.5, 63.5)  # a pixel for each cell
    padded = np.pad(numbers, 1)
    borders = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1))
    assert outline(axes, Columns(np.arange(20), 0), numbers).length() == pytest.approx(borders)


def test_an_hour_is_drawn_from_one_frame_a_pixel_and_keeps_a_short_sound():
    loudness = np.zeros(360_001, np.float32)
    loudness[123_457] = 1
    frames = Columns.visible(Axes(QRectF(0, 0, 800, 100), 0, 3600.01, 0, 1), loudness).frames
    assert 700 < len(frames) <= 801 and 123_457 in frames and frames.max() <= 360_000


@pytest.mark.parametrize(
    ("time_s", "decimals", "text"),
    [(1.234, 2, "1.23"), (59.999, 2, "1:00.00"), (65, 0, "1:05"), (3601.5, 1, "60:01.5")],
)
def test_clock(time_s, decimals, text):
    assert clock(time_s, decimals) == text


@pytest.mark.parametrize(
    ("after", "phrase"),
    [
        ([("one", 0.05, 0.9), ("two", 0.9, 2), ("two", 2, 3)], ""),
        ([("one", 0, 1), ("six", 1, 2), ("two", 2, 3)], "two → six"),
        ([("one", 0, 1), ("two", 1, 3)], "two → nothing"),
        ([("one", 0, 0.5), ("one", 0.5, 1), ("two", 1, 2), ("two", 2, 3)], "nothing → one"),
    ],
)
def test_only_words_that_differ_count_as_changed(after, phrase):
    def result(words):
        return SimpleNamespace(target=Talker(tuple(Word(*w, 1.0) for w in words)), other=Talker())

    before = [("one", 0, 1), ("two", 1, 2), ("two", 2, 3)]
    assert word_changes(result(before), result(after)).phrase(0) == phrase
