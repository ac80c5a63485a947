"""The mouse and the keys in the plots."""

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtTest import QTest
from window_user import CTRL, LEFT, RIGHT

from sfd_engine.corrections import doubtful_fragments
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_gui.display import LAYERS, SECOND_VIEWS
from sfd_gui.views.layouts import MAIN, WORDS
from sfd_gui.views.word_editor import WordEditor


@pytest.mark.parametrize(("button", "label"), [(LEFT, TARGET), (RIGHT, BACKGROUND)])
def test_a_click_forces_a_fragment_and_the_same_again_releases_it(user, button, label):
    automatic = user.result
    cells, point = user.fragment()
    user.click_at(point, button)
    assert np.array_equal(user.forced, cells * label)
    assert (user.result.mask[cells] == (label == TARGET)).all()
    user.click_at(point, button)
    assert not user.forced.any() and user.result.talkers == automatic.talkers


def test_a_drag_pans_and_never_labels(user):
    user.keys("+", "+")
    start_s, end_s = user.document.view_s
    user.drag_over([user.at(start_s + t, 30) for t in (0.5, 0.4, 0.2)])
    assert user.document.view_s == pytest.approx((start_s + 0.3, end_s + 0.3), abs=0.005)
    there = user.at(start_s + 0.6, 30)
    user.drag_over([there, there + QPointF(40, 0), there])
    assert not user.forced.any()


def test_a_slow_shaky_click_is_still_a_click(user):
    cells, point = user.fragment()
    user.drag_over([point, point + QPointF(1, 1), point + QPointF(2, 0)])
    assert np.array_equal(user.forced == TARGET, cells)


def test_the_wheel_zooms_around_the_pointer(user):
    point = user.at(0.7, 30)
    user.wheel(point, 4)
    start_s, end_s = user.document.view_s
    assert end_s - start_s == pytest.approx(user.document.duration_s / 1.25**4)
    assert user.at(0.7, 30).x() == pytest.approx(point.x())
    user.keys("0", "-")
    assert user.document.view_s == (0, user.document.duration_s)


def test_a_lasso_forces_exactly_its_cells_in_one_step_and_cuts_fragments(user):
    corners = [(0.5, 9.5), (0.9, 9.5), (0.9, 30.5), (0.5, 30.5)]
    user.drag_over([user.at(*corner) for corner in corners], RIGHT, CTRL)
    expected = np.zeros_like(user.forced)
    expected[50:90, 10:31] = BACKGROUND
    assert np.array_equal(user.forced, expected) and user.document.undo_stack.count() == 1

    fragments = user.result.fragments
    frame = (
        50
        + np.flatnonzero(
            (fragments[50:90, 30] == fragments[50:90, 31]) & (fragments[50:90, 31] > 0)
        )[0]
    )
    user.click_at(user.at(GRID.seconds(frame + 0.5), 31))
    expected[(fragments == fragments[frame, 31]) & (expected == 0)] = TARGET
    assert np.array_equal(user.forced, expected)


def test_escape_drops_a_lasso(user):
    points = [user.at(*corner) for corner in [(0.5, 10), (0.9, 10), (0.9, 30)]]
    user.drag_over(points, LEFT, CTRL, release=False)
    user.keys("Esc")
    QTest.mouseRelease(user.window.windowHandle(), LEFT, CTRL)
    assert not user.forced.any()


def test_n_leads_through_the_doubtful_fragments_and_t_forces_them(user):
    first, second = doubtful_fragments(user.result)[:2]
    user.keys("N")
    assert user.document.focus.fragment == first
    assert "Confidence" in user.window.results.fragment.text()
    user.keys("N", "T")
    assert np.array_equal(user.forced == TARGET, user.result.fragments == second)
    user.keys("R")
    assert not user.forced.any()


def test_followers_are_told_apart_and_the_automatic_result_is_one_key_away(user):
    user.choose(user.window.toolbar.target, "Louder")  # at 0 dB, clicks must pick the target
    automatic = user.result
    for _ in range(8):
        user.click_at(user.fragment()[1], RIGHT)
        if (followers := user.document.outcome.followers(slice(None))).any():
            break
    corrected = user.result
    assert followers.any() and not user.forced[followers].any()
    assert (corrected.mask != automatic.mask)[followers].mean() > 0.5
    assert {"forced", "followed"} <= {key.text for key in MAIN.keys(user.window.timeline.subject)}
    user.keys("A")
    assert user.result.talkers == automatic.talkers and user.forced.any()
    user.keys("A")
    assert user.result.talkers == corrected.talkers

    user.keys("A")
    for name in ("method.plain", "undo"):  # too quickly for any decoding
        user.window.commands[name].trigger()
    user.settle()
    assert not user.document.showing_automatic and user.result.talkers == corrected.talkers


def test_swapping_keeps_labels_with_their_voice(user):
    cells, point = user.fragment()
    user.click_at(point)
    before = user.result
    user.keys("X")
    assert np.array_equal(user.forced == BACKGROUND, cells)
    assert np.mean(user.result.mask == (before.other_mask > 0.5)) > 0.95
    user.keys("Ctrl+Z")
    assert np.array_equal(user.forced == TARGET, cells) and user.result.talkers == before.talkers


def test_hovering_describes_the_cell_and_what_a_flip_would_change(user):
    cells, point = user.fragment()
    user.hover(point)
    assert all(unit in user.window.status.readout.text() for unit in (" s", " Hz", " dB"))
    frames = np.nonzero(cells)[0]
    assert (
        f"{frames.min() / 100:.2f}–{(frames.max() + 1) / 100:.2f} s"
        in user.window.results.fragment.text()
    )
    user.wait(lambda: user.document.preview and user.document.heard_pitch)
    assert "Pitch" in user.window.results.fragment.text()
    foreseen = user.document.preview.changes
    user.click_at(point, RIGHT)
    assert user.document.changes == foreseen


def test_a_time_range_can_be_forced_where_there_are_no_fragments(user):
    user.choose(user.window.toolbar.method, "Speaker-weighted")
    assert user.workspace.display.second_view == "score" and "press T" in user.banner
    user.select(0.5, 1.0)
    user.keys("B")
    assert (user.forced[50:100] == BACKGROUND).all() and np.count_nonzero(user.forced) == 50 * 64
    assert not user.result.layers.frame_weights[50:100].any()
    user.click_at(user.at(0.7, 20), RIGHT)
    assert not user.forced.any()


def test_typed_words_are_marked_survive_decoding_and_undo(user):
    automatic, word = user.result, user.result.target.words[1]
    user.click_at(user.at_word(0, word), double=True)
    editor = user.dialog(WordEditor)
    for key in "b<t>x 1":  # keys that would otherwise be commands
        QTest.keyClick(user.window.windowHandle(), key)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.settle()
    typed = user.result.target.words[1]
    assert (typed.word, typed.typed, typed.start_s) == ("b<t>x 1", True, word.start_s)
    assert "b&lt;t&gt;x 1" in user.window.results.transcript.talkers[0].text()

    end_s = round(typed.end_s - 0.08, 2)
    user.drag_over([user.at(typed.end_s, 1.5, WORDS) - QPointF(2, 0), user.at(end_s, 1.5, WORDS)])
    assert user.result.target.words[1].end_s == pytest.approx(end_s)
    user.choose(user.window.toolbar.method, "Plain")
    assert "b<t>x 1" in user.result.target.transcript
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.result.talkers == automatic.talkers


def test_a_word_can_be_deleted_and_escape_keeps_it(user):
    words = user.result.target.words
    user.click_at(user.at_word(0, words[0]))
    user.keys("F2", "Backspace", "Esc")
    assert user.result.target.words == words
    user.keys("F2", "Backspace", "Return")
    assert user.result.target.words == words[1:]


def test_hidden_words_are_hidden_everywhere(user):
    word = user.result.target.words[0].word
    user.keys("C", "W")
    texts = [label.text() for label in user.window.results.transcript.talkers]
    texts += [row.text(1) for row in user.window.comparison.table.rows]
    assert not any(word in text for text in texts)


def test_labels_tint_the_ratemap_and_keep_its_detail(user):
    _, point = user.fragment()
    corner = user.window.timeline.axes(MAIN).rect.topLeft()
    column, row = round(point.x() - corner.x()), round(point.y() - corner.y())
    colours = user.window.theme.colours

    def hue():
        return QColor(
            *np.median(user.pixels()[row - 2 : row + 3, column - 2 : column + 3], (0, 1)).astype(
                int
            )
        ).hue()

    assert hue() == pytest.approx(QColor(colours.target).hue(), abs=12)
    user.keys("Ctrl+A", "B", "Esc")
    row += 14  # clear of any letter
    assert hue() == pytest.approx(QColor(colours.other).hue(), abs=12)
    assert len(np.unique(user.pixels().sum(axis=2))) > 200


def test_every_layer_and_lower_view_draws_something_of_its_own(user):
    for method, names in (
        ("Speaker-weighted", ["weights"]),
        ("Tracked", LAYERS.keys() - {"weights"}),
    ):
        user.choose(user.window.toolbar.method, method)
        for name in names:
            before = user.pixels()
            user.click(user.window.layers.boxes[name])
            assert not np.array_equal(user.pixels(), before), name
            user.click(user.window.layers.boxes[name])
    before = user.pixels()
    user.keys("S")
    assert not np.array_equal(user.pixels(), before)
    pictures = set()
    for title in SECOND_VIEWS.values():
        user.choose(user.window.layers.second, title)
        pixels = user.pixels(user.window.timeline.lanes[-1])
        assert len(np.unique(pixels.reshape(-1, 3), axis=0)) > 4, title
        pictures.add(pixels.tobytes())
    assert len(pictures) == len(SECOND_VIEWS)


def test_the_local_criterion_changes_the_scores(user):
    user.type(user.window.layers.criterion, "6")
    user.keys("Return")
    a_priori = user.document.sound.scene.a_priori_mask(0, 6.0)
    hits = user.document.measures.scores.masks.by_cell.hit
    assert hits == pytest.approx(100 * user.result.mask[a_priori].mean())


@pytest.mark.parametrize("width", [1280, 1100])
def test_the_whole_toolbar_fits_a_small_window(user, width):
    user.window.resize(width, 720)
    user.settle()
    assert user.window.width() == width and user.window.toolbar.button("compare").isVisible()


def test_every_action_is_in_a_menu_and_no_key_is_used_twice(user):
    def within(menu):
        return [a for top in menu.actions() for a in (within(top.menu()) if top.menu() else [top])]

    actions = list(user.window.commands.values())
    assert set(actions) <= set(within(user.window.menuBar()))
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert all(keys) and len(keys) == len(set(keys))
