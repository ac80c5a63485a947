"""Exports, read back by the programs that they are for."""

import csv
import hashlib
import json
import os
import re
import resource
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import meeteval
import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from scipy.io import loadmat

import sfd_engine as api
from sfd_engine.export.formats import FORMATS, export_paths
from sfd_engine.export.tables import csv_text
from sfd_engine.export.transcripts import safe_id

EVERY = [entry.key for entry in FORMATS]


@pytest.fixture(scope="module")
def out(tmp_path_factory, example, made_up):
    folder = tmp_path_factory.mktemp("out") / "Müller 实验"
    assert api.export_result(example, made_up, folder, "a", EVERY) == export_paths(
        folder, "a", EVERY
    )
    return folder


def tier(path, number):
    grid = parselmouth.read(str(path))
    return [
        tuple(
            call(grid, f"Get {what} of interval", number, interval)
            for what in ("start time", "end time", "label")
        )
        for interval in range(1, call(grid, "Get number of intervals", number) + 1)
    ]


def sclite(folder, *arguments):
    """The words, and the substitutions, deletions and insertions."""
    command = ["sctk", "sclite", *arguments, "-o", "rsum", "stdout"]
    text = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    counts = re.findall(r"\d+", next(line for line in text.splitlines() if "| Sum" in line))
    return [int(counts[index]) for index in (1, 3, 4, 5)]


def test_praat_reads_a_tier_for_each_talker_with_gaps_filled(out, example):
    end_s = example.duration_s
    assert tier(out / "a.TextGrid", 2) == [
        (0, 0.3, ""),
        (0.3, 0.7, "one"),
        (0.7, 1.0, ""),
        (1.0, 1.4, "[unknown]"),
        (1.4, end_s, ""),
    ]
    assert tier(out / "a.TextGrid", 3) == [(0, end_s, "Made with forced labels")]


def test_typed_text_stays_text_and_times_stay_on_the_files_clock(tmp_path, example, made_up):
    text = '=say "naïve" 实验'
    typed = api.with_typed(made_up, [(0, api.Word(text + "\n", 2.5, 9.0, 1.0))])
    api.export_result(replace(example, start_s=100.0), typed, tmp_path, "a", EVERY)
    assert tier(tmp_path / "a.TextGrid", 1)[-1] == (102.5, 100 + example.duration_s, text)
    assert np.load(tmp_path / "a.masks.npz")["times_s"][0] == 100.005
    assert len(meeteval.io.CTM.load(tmp_path / "a.ctm").lines) == 8
    assert csv_text(["word", "db"], [[text, -3]]).splitlines()[1] == '"\'=say ""naïve"" 实验",-3'


def test_sclite_scores_ctm_trn_and_stm(out):
    (out / "ref.stm").write_text("a 1 target 0 3 six zero two four\na 2 other 0 3 one\n")
    (out / "ref.trn").write_text("six zero two four (target_a)\none (other_a)\n")
    assert sclite(out, "-r", "ref.stm", "stm", "-h", "a.ctm", "ctm") == [5, 1, 1, 1]
    assert sclite(out, "-r", "ref.trn", "trn", "-h", "a.trn", "trn", "-i", "rm") == [5, 1, 1, 1]
    assert sclite(out, "-r", "a.stm", "stm", "-h", "a.ctm", "ctm") == [5, 0, 0, 0]


def test_meeteval_reads_stm_and_rttm(out):
    reference = meeteval.io.STM.parse("a 1 him 0 3 one [unknown]\na 1 her 0 3 six oh nine\n")
    assert meeteval.wer.cpwer(reference, meeteval.io.load(out / "a.stm"))["a"].errors == 1
    turns = meeteval.io.RTTM.load(out / "a.rttm").to_seglst()
    assert [(t["speaker"], float(t["start_time"])) for t in turns][:2] == [
        ("target", 0.2),
        ("other", 0.3),
    ]


def test_ids_are_plain_and_stay_distinct():
    ids = [safe_id(name) for name in ("Müller 实验", "Müller 录音", "实验", "a b", "a_b", "a.b")]
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", name) for name in ids)
    assert len(set(ids)) == 6


def test_numpy_and_matlab_get_the_same_masks(out, example, made_up):
    arrays, matlab = np.load(out / "a.masks.npz"), loadmat(out / "a.masks.mat", squeeze_me=True)
    for name in ("mask", "soft_mask", "fragments", "ratemap", "times_s", "centre_hz", "a_priori"):
        np.testing.assert_array_equal(arrays[name], matlab[name])
    assert (arrays["mask"].dtype, arrays["mask"].shape) == (bool, (274, 64))
    np.testing.assert_array_equal(arrays["mask"], made_up.fragments == 1)


def test_fragments_and_labels_tables(out):
    first, second = csv.DictReader((out / "a.fragments.csv").read_text().splitlines())
    assert [first[key] for key in ("start_s", "end_s", "low_hz", "forced_cells", "label")] == [
        *("0.1", "0.4", "50.0", "960", "target")
    ]
    assert (second["high_hz"], second["label"], second["confidence"]) == (
        *("3850.0", "background", "0.75"),
    )
    assert (out / "a.labels.txt").read_text().splitlines()[1] == "0.200000\t0.600000\ttarget: six"


def test_the_record_traces_the_result(out, example):
    record = json.loads((out / "a.json").read_text())
    assert record["input_sha256"] == hashlib.sha256(example.path.read_bytes()).hexdigest()
    assert record["forced"] == [{"label": "target", "frames": [10, 40], "channels": [0, 32]}]
    assert record["talkers"][1] == {
        "words": [{"word": "one", "start": 0.3, "end": 0.7, "confidence": 0.6}],
        "unknown": [{"start": 1.0, "end": 1.4}],
    }
    assert (record["model_hash"], record["settings"]["target"]) == ("abc123", "louder")


def test_every_format_says_when_the_decoder_had_help(tmp_path, example, made_up):
    def notes(result):
        for path in api.export_result(example, result, tmp_path, "a", EVERY):
            reader = {".npz": np.load, ".mat": loadmat}.get(path.suffix)
            yield str(reader(path)["note"]) if reader else str(path.read_bytes())

    unaided = replace(made_up, forced=0 * made_up.forced)
    assert not any("Made with" in note for note in notes(unaided))
    helped = replace(made_up, settings=api.Settings(a_priori="mask"))
    assert all("forced labels and a priori mask" in note for note in notes(helped))


@pytest.mark.parametrize("gain", [1, 3])
def test_separated_audio_is_aligned_and_unclipped(tmp_path, example, made_up, gain):
    loud = replace(example, samples=example.samples * gain)
    paths = api.export_result(loud, made_up, tmp_path, formats=["wav"])
    target, other = (soundfile.read(path)[0] for path in paths)
    assert np.corrcoef(target + other, example.samples)[0, 1] > 0.9999
    assert 0.5 < np.abs(other).max() < 1


def test_the_command_line_and_the_api_write_the_same_bytes(sfd, example):
    sfd("decode", example.path, "--target", "female", "--out", "cli", "--also", "all")
    recording = api.read_recording(example.path)
    result = api.decode(recording, api.Settings(target="female"))
    paths = api.export_result(recording, result, "api", formats=EVERY)
    assert sorted(path.name for path in paths) == sorted(p.name for p in Path("cli").iterdir())
    for path in paths:
        assert path.read_bytes() == Path("cli", path.name).read_bytes(), path.name


def test_outputs_replace_only_an_untouched_export_of_the_same_audio(sfd, example, clean_wav):
    def names():
        return sorted(path.stem for path in Path().glob("*.json"))

    Path("other").mkdir()
    shutil.copy(clean_wav, "a.wav")
    shutil.copy(example.path, "other/A.flac")
    sfd("decode", "a.wav", "other/A.flac", "--out", ".")
    sfd("decode", "a.wav", "other/A.flac", "--out", ".")
    assert names() == ["A-2", "a"]
    Path("a.txt").write_text("my corrections")
    os.utime("a.txt", (later := Path("a.json").stat().st_mtime + 1, later))
    assert "written as a-2" in sfd("decode", "a.wav", "--out", ".").stderr
    assert Path("a.txt").read_text() == "my corrections"
    separated = Path("A-2.target.wav").read_bytes()
    sfd("decode", "a.wav", "other/A.flac", "A-2.target.wav", "--out", ".", "--swap")
    assert Path("A-2.target.wav").read_bytes() == separated
    with pytest.raises(api.SfdError, match="is an input"):
        recording = api.read_recording("A-2.target.wav")
        api.export_result(recording, api.decode(recording), ".", "A-2")


@pytest.mark.parametrize("key", ["wav", "npz", "mat", "textgrid", "json"])
def test_a_full_disk_leaves_the_old_files_and_nothing_else(tmp_path, example, made_up, key):
    paths = api.export_result(example, made_up, tmp_path, "a", ["txt", key])
    for path in paths:
        path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(api.SfdError, match=r"cannot be written.*free space") as failure:
            api.export_result(example, made_up, tmp_path, "a", ["txt", key])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ".sfd-" not in str(failure.value)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")
