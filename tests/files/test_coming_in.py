"""The audio that users bring: it gives the words of a clean WAV, or a message with a way out."""

import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import sfd_engine as api
from sfd_engine.audio import reading
from sfd_engine.audio.paging import page_out


def heard(path, **options):
    recording = api.read_recording(path, **options)
    return [
        (word.word, recording.start_s + word.start_s) for word in api.decode(recording).target.words
    ]


@pytest.fixture(scope="module")
def clean(clean_wav):
    words = heard(clean_wav)
    assert len(words) >= 5
    return words


def assert_same(words, clean, later_s=0.0):
    assert [word for word, _ in words] == [word for word, _ in clean]
    assert (
        np.median([abs(a[1] - later_s - b[1]) for a, b in zip(words, clean, strict=True)]) < 0.025
    )


def convert(command, source, path):
    subprocess.run(
        [part.format(i=source, o=path) for part in command.split()], check=True, capture_output=True
    )
    return path


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("8bit.wav", "sox -D {i} -b 8 {o}"),
        ("extensible.wav", "sox {i} -b 24 -r 96000 {o}"),
        ("32bit.wav", "sox {i} -b 32 -r 192000 {o}"),
        ("float.wav", "sox {i} -e float -r 11025 {o}"),
        ("ulaw.wav", "sox -D {i} -e u-law {o}"),
        ("alaw.wav", "sox -D {i} -e a-law {o}"),
        ("a.flac", "sox -R {i} -r 44100 {o}"),
        ("a.ogg", "sox {i} -r 22050 {o}"),
        ("a.opus", "ffmpeg -i {i} -b:a 48k {o}"),
        ("A.MP3", "ffmpeg -i {i} -ar 44100 -ac 2 {o}"),
        ("a.aiff", "sox -R {i} -r 48000 {o}"),
        ("a.sph", "sox -R {i} -r 16000 {o}"),
        ("SPHERE.WAV", "sox {i} -t sph {o}"),
        ("FAK_6Z42197A.08", "sox {i} -t raw -B {o}"),
        ("Müller 实验 1.wav", "sox {i} {o}"),
    ],
)
def test_every_format_gives_the_same_words(tmp_path, clean_wav, clean, name, command):
    assert_same(heard(convert(command, clean_wav, tmp_path / name)), clean)


@pytest.mark.parametrize(
    ("change", "later_s"),
    [
        pytest.param(lambda x: x * 1e-4, 0, id="very quiet"),
        pytest.param(lambda x: np.clip(x * 4, -1, 1), 0, id="clipped"),
        pytest.param(lambda x: x * 0.3 + 0.4, 0, id="offset"),
        pytest.param(lambda x: np.pad(x, (32000, 40000)), 4, id="silence around"),
        pytest.param(lambda x: np.c_[0 * x, x], 0, id="silent channel"),
        pytest.param(lambda x: np.c_[x, -x], 0, id="opposite phase"),
        pytest.param(lambda x: np.c_[x, np.roll(x, 7), 0 * x + 0.9], 0, id="delayed copy"),
    ],
)
def test_level_silence_and_channels_do_not_matter(tmp_path, clean_wav, clean, change, later_s):
    soundfile.write(tmp_path / "a.wav", change(soundfile.read(clean_wav)[0]), 8000, "FLOAT")
    assert_same(heard(tmp_path / "a.wav"), clean, later_s)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp3", "-ar 44100 -q:a 4"), ("a.flac", "-seekable 0")]
)
def test_long_mp3s_and_streamed_files_are_read_exactly(tmp_path, clean_wav, name, options):
    path = convert(f"ffmpeg -stream_loop 11 -i {{i}} {options} {{o}}", clean_wav, tmp_path / name)
    decoded = convert("ffmpeg -i {i} -c:a pcm_f32le {o}", path, tmp_path / "decoded.wav")
    expected, rate_hz = soundfile.read(decoded)
    np.testing.assert_allclose(api.read_recording(path).samples, expected, atol=1e-3)
    part = api.read_recording(path, start_s=7, end_s=8).samples
    np.testing.assert_allclose(part, expected[7 * rate_hz : 8 * rate_hz], atol=1e-3)


def test_an_mp3_is_never_silently_cut_short(tmp_path, clean_wav):
    # Without a header the length is guessed from the first frame, which here is the largest.
    loud_start = "aeval=val(0)+lt(t\\,0.3)*(random(0)-0.5)"
    filters = f"aresample=44100,{loud_start},apad=pad_dur=9"
    command = f"ffmpeg -i {{i}} -af {filters} -q:a 2 -write_xing 0 {{o}}"
    with pytest.raises(api.SfdError, match="no stated length: convert it with: ffmpeg"):
        api.read_recording(convert(command, clean_wav, tmp_path / "a.mp3"))


def test_a_talker_in_each_channel_keeps_both_and_either_can_be_chosen(tmp_path, example):
    path = tmp_path / "interview.wav"
    soundfile.write(path, np.column_stack(example.sources), 8000)
    both, second = api.read_recording(path), api.read_recording(path, channel=2)
    assert (both.channel, second.channel) == ("1+2", "2")
    np.testing.assert_allclose(both.samples, example.samples / 2, atol=1e-4)
    np.testing.assert_allclose(second.samples, example.sources[1], atol=1e-4)
    with pytest.raises(api.SfdError, match="no channel 3: choose 1 to 2"):
        api.read_recording(path, channel=3)


@pytest.mark.parametrize(("order", "dtype"), [("little", "<i2"), ("big", ">i2")])
def test_raw_audio_takes_a_rate_and_a_byte_order(sfd, clean_wav, clean, order, dtype):
    samples = soxr.resample(soundfile.read(clean_wav, dtype="int16")[0], 8000, 16000)
    samples.astype(dtype).tofile("a.raw")
    assert "--raw-rate" in sfd("decode", "a.raw", status=1).stderr
    run = sfd("decode", "a.raw", clean_wav, "--raw-rate", 16000, "--byte-order", order, "--json")
    for line in run.lines:  # the file with a header is still read by it
        assert_same([(w["word"], w["start"]) for w in line["talkers"][0]["words"]], clean)


@pytest.mark.parametrize("name", ["a.m4a", "my film.mp4"])
def test_the_command_in_a_refusal_converts_the_file(tmp_path, clean_wav, clean, name):
    picture = "-f lavfi -i color=s=16x16:d=1" if name.endswith("mp4") else ""
    path = convert(f"ffmpeg -i {{i}} {picture} -ar 44100 {{o}}", clean_wav, tmp_path / name)
    with pytest.raises(api.SfdError, match="convert it with: ffmpeg") as refusal:
        api.read_recording(path)
    command = shlex.split(str(refusal.value).split("convert it with: ")[1])
    subprocess.run(command, check=True, capture_output=True)
    assert_same(heard(command[-1]), clean)


def test_bad_files_are_refused_by_name_and_the_rest_are_decoded(sfd, tmp_path, clean_wav):
    header = "NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n"
    header += "sample_count -i 8000\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    (tmp_path / "shorten.wav").write_bytes(header.encode().ljust(1024) + b"ajkg" + bytes(4000))
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.wav").write_text("Dear diary, " * 200)
    (tmp_path / "folder.wav").mkdir()
    soundfile.write("header.wav", np.zeros(0), 8000)
    soundfile.write("click.wav", np.ones(40) / 2, 8000)
    soundfile.write("nan.wav", np.r_[np.zeros(8000), np.nan], 8000, "FLOAT")
    whole = convert("sox {i} {o}", clean_wav, tmp_path / "cut.flac")
    whole.write_bytes(whole.read_bytes()[:9000])
    causes = {
        "shorten.wav": "Shorten-compressed SPHERE: convert it with: ffmpeg",
        "empty.wav": "is empty",
        "header.wav": "is empty",
        "notes.wav": "is not an audio file",
        "folder.wav": "is a folder",
        "click.wav": "only 5 ms",
        "nan.wav": "NaN",
        "cut.flac": "cut short",
        "missing.wav": "does not exist",
    }
    run = sfd("decode", *causes, clean_wav, "--json", status=1)
    assert [line["file"] for line in run.lines] == [*causes, str(clean_wav)]
    for line, (name, cause) in zip(run.lines, causes.items(), strict=False):
        assert line["error"].startswith(name)
        assert cause in line["error"]
    assert len(run.stderr.splitlines()) == len(causes)
    assert run.lines[-1]["talkers"][0]["words"]


@pytest.mark.parametrize("method", api.METHODS)
@pytest.mark.parametrize("level", [0, 0.05], ids=["silence", "noise"])
def test_silence_and_noise_have_no_talkers(sfd, method, level):
    soundfile.write("a.wav", level * np.random.default_rng(0).standard_normal(32000), 16000)
    run = sfd("decode", "a.wav", "--method", method, "--json", "--out", "out", "--also", "all")
    assert run.lines[0]["talkers"] == []


def test_other_words_are_unknown_and_still_separated(sfd):
    text = "Please carry the yellow basket up the hill"
    subprocess.run(["espeak-ng", "-v", "en-us", "-w", "a.wav", text], check=True)
    talker = sfd("decode", "a.wav", "--json", "--out", "out").lines[0]["talkers"][0]
    assert len(talker["words"]) <= 1
    assert sum(stretch["end"] - stretch["start"] for stretch in talker["unknown"]) > 1
    assert "[unknown]" in Path("out/a.txt").read_text()
    whole, separated = (soundfile.read(name)[0] for name in ("a.wav", "out/a.target.wav"))
    assert np.corrcoef(whole, separated)[0, 1] > 0.9


def test_over_two_hours_is_refused_and_a_range_keeps_the_files_clock(sfd, clean_wav, clean):
    size, at_s = 3 * 3600 * 16000, 9000
    with Path("day.wav").open("wb") as stream:  # a sparse file
        stream.write(b"RIFF" + struct.pack("<I", size + 36) + clean_wav.read_bytes()[8:40])
        stream.write(struct.pack("<I", size))
        stream.seek(44 + at_s * 16000)
        stream.write(clean_wav.read_bytes()[44:])
        stream.truncate(44 + size)
    assert "180 minutes" in (message := sfd("decode", "day.wav", status=1).stderr)
    assert "--start 0 --end 7200" in message
    run = sfd("decode", "day.wav", "--start", at_s - 1, "--end", at_s + 4, "--json")
    assert_same([(w["word"], w["start"]) for w in run.lines[0]["talkers"][0]["words"]], clean, at_s)


def test_a_long_file_at_a_studio_rate_is_held_on_disk_at_48_khz(
    tmp_path, clean_wav, clean, monkeypatch
):
    monkeypatch.setattr(reading, "_LONG_FILE_SAMPLES", 100_000)
    monkeypatch.setattr(reading, "_SAMPLES_IN_MEMORY", 100_000)
    path = convert("sox -R {i} -r 192000 {o}", clean_wav, tmp_path / "a.wav")
    recording = api.read_recording(path)
    assert (recording.rate_hz, recording.samples.flags.writeable) == (48000, False)
    before = recording.samples.copy()
    page_out(recording.samples)
    np.testing.assert_array_equal(recording.samples, before)
    assert_same(heard(path), clean)


def test_a_name_that_is_not_unicode_is_read_and_exported(sfd, tmp_path, clean_wav):
    shutil.copy(clean_wav, name := "caf\udce9.wav")
    sfd("decode", name, "--out", "out", "--also", "all")
    assert (tmp_path / "out" / "caf\udce9.target.wav").exists()
