"""Saved analyses, typed words, and the command that repeats an analysis."""

import json
import shlex
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import sfd_engine as api
from sfd_engine.command_line import NeedsSaving
from sfd_engine.export.record import result_json
from sfd_engine.forced import forced_boxes, forced_text, parse_forced
from sfd_engine.storage import write_archive

TYPED = ((0, api.Word('it\'s "9"', 0.6, 0.9, 1.0, True)), (1, api.Word("", 0.3, 0.7, 1.0, True)))


@pytest.fixture(scope="module")
def profile(utterances):
    return api.enroll([api.read_utterance(utterances[f"af_heart-0{n}"]) for n in range(5)], "her")


def assert_equal(one, other):
    assert type(one) is type(other) or isinstance(one, float)
    if is_dataclass(one):
        for field in fields(one):
            assert_equal(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_equal(*pair)
    else:
        np.testing.assert_equal(one, other)


@pytest.mark.parametrize("method", api.METHODS)
def test_an_analysis_reopens_whole_after_a_move(tmp_path, example, made_up, profile, method):
    chosen = api.Settings(method, profile, weighting=api.WeightingSettings(threshold=-1.5))
    result = api.decode(example, chosen, made_up.forced)
    saved = api.Analysis(example, chosen, -made_up.forced, TYPED, result, {"zoom": [0.5, 1.5]})
    api.save_analysis(saved, tmp_path / "a.sfd")
    loaded = api.load_analysis((tmp_path / "a.sfd").rename(tmp_path / "Müller 实验.sfd"))
    assert_equal(saved, loaded)
    assert loaded.result.settings == loaded.settings


def test_the_stored_words_are_kept_whatever_the_model_would_say(tmp_path, example, made_up):
    api.save_analysis(api.Analysis(example, result=made_up), tmp_path / "a.sfd")
    assert api.load_analysis(tmp_path / "a.sfd").result.target.transcript == "six oh two"


def test_damaged_foreign_and_newer_files_get_a_message(tmp_path, example, profile):
    path = tmp_path / "a.sfd"
    api.save_analysis(api.Analysis(example), path)
    whole = path.read_bytes()
    for content in (b"", b"text", whole[:-200], whole[:5000] + bytes(40) + whole[5040:]):
        path.write_bytes(content)
        with pytest.raises(api.SfdError, match=r"a\.sfd is damaged"):
            api.load_analysis(path)
    api.save_profile(profile, path)
    with pytest.raises(api.SfdError, match="is an SFD speaker profile"):
        api.load_analysis(path)
    write_archive(path, "analysis", 99, {}, {})
    with pytest.raises(api.SfdError, match="newer version"):
        api.load_analysis(path)


def test_an_archive_with_a_pickle_is_refused(tmp_path, example):
    api.save_analysis(api.Analysis(example), path := tmp_path / "a.sfd")
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as stream:
        np.save(stream, np.array([{}], object))
    with pytest.raises(api.SfdError, match="damaged"):
        api.load_analysis(path)


@pytest.mark.parametrize(
    ("word", "start_s", "end_s", "expected"),
    [
        ("nine", 0.6, 0.9, [("six", 0.2, 0.6), ("nine", 0.6, 0.9), ("two", 1.2, 1.5)]),
        ("oh", 0.5, 1.0, [("six", 0.2, 0.5), ("oh", 0.5, 1.0), ("two", 1.2, 1.5)]),
        ("sixty", 0.2, 0.9, [("sixty", 0.2, 0.9), ("two", 1.2, 1.5)]),
        ("", 0.3, 0.4, [("oh", 0.6, 0.9), ("two", 1.2, 1.5)]),
    ],
)
def test_typed_words_replace_shorten_and_erase(made_up, word, start_s, end_s, expected):
    typed = [(0, api.Word(word, start_s, end_s, 0.0))]
    result = api.with_typed(made_up, typed)
    assert [(w.word, w.start_s, w.end_s) for w in result.target.words] == expected
    assert [w.word for w in result.target.words if w.typed] == [word] * bool(word)
    assert result.other == made_up.other
    assert api.with_typed(result, typed).talkers == result.talkers


@settings(max_examples=30, derandomize=True, deadline=None)
@given(arrays(np.int8, (9, 64), elements=st.integers(-1, 1)))
def test_forced_cells_survive_as_text_and_as_boxes(forced):
    np.testing.assert_array_equal(parse_forced([forced_text(forced)], 9), forced)
    painted = np.zeros_like(forced)
    for box in json.loads(json.dumps(forced_boxes(forced))):
        cells = slice(*box["frames"]), slice(*box["channels"])
        painted[cells] = 1 if box["label"] == "target" else -1
    np.testing.assert_array_equal(painted, forced)


def test_boxes_are_in_seconds_on_the_files_clock_and_in_hertz():
    forced = parse_forced(["target:10.1-10.3", "background:10.2-99:50-300"], 50, start_s=10)
    expected = np.zeros((50, 64))
    expected[10:30], expected[20:, api.GRID.centre_hz <= 300] = 1, -1
    np.testing.assert_array_equal(forced, expected)
    for text in ("target:3-4", forced_text(forced[:-1]), forced_text(forced)[:-6], "her:1-2"):
        with pytest.raises(api.SfdError):
            parse_forced([text], 50)


def repeated(sfd, analysis, saved_as=None):
    """Run an analysis's command, and check that it gives the same words and mask."""
    command = shlex.split(api.repeat_command(analysis, saved_as))
    line = sfd(*command[1:], "--json", "--out", "out").lines[0]
    result = analysis.decode()
    assert line == result_json(command[2], result, analysis.recording.start_s)
    (masks,) = Path("out").glob("*.npz")
    np.testing.assert_array_equal(np.load(masks)["soft_mask"], result.soft_mask)
    return command


@pytest.mark.parametrize("method", ["learned", "fragment", "speaker-weighted"])
def test_the_command_repeats_settings_labels_and_typed_words(sfd, example, profile, method):
    soundfile.write("it's 实验.wav", np.c_[example.sources[0], example.samples], 8000)
    recording = api.read_recording("it's 实验.wav", channel=2, start_s=0.1234, end_s=2.5)
    api.save_profile(profile, "her.speaker")
    chosen = api.Settings(
        method,
        api.load_profile("her.speaker"),
        swapped=True,
        fragment=api.FragmentSettings(alpha=0.85, onset_grouping=False),
        weighting=api.WeightingSettings(threshold=-1.25, mode="remove"),
    )
    forced = parse_forced(["target:0.5-0.9:200-900", "background:1-1.2"], 238)
    assert "--force" in repeated(sfd, api.Analysis(recording, chosen, forced, TYPED))


def test_the_command_knows_how_raw_audio_was_read(sfd, example):
    (example.samples * 32768).astype(">i2").tofile("a.raw")
    recording = api.read_recording("a.raw", raw=api.RawFormat(8000, "big"))
    assert "big" in repeated(sfd, api.Analysis(recording))


def test_what_is_in_no_file_is_repeated_from_the_saved_analysis(sfd, example, made_up):
    chosen = api.Settings(a_priori="mask")
    analysis = api.Analysis(replace(example, path=None), chosen, made_up.forced, TYPED)
    with pytest.raises(NeedsSaving, match="save the analysis"):
        api.repeat_command(analysis)
    api.save_analysis(analysis, "a.sfd")
    assert repeated(sfd, analysis, Path("a.sfd"))[2].endswith("a.sfd")
