from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from sfd_engine.audio.mixing import cut, resampled
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.cli import main
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.features.voice import voice_features
from sfd_engine.models.matching import best_match
from sfd_engine.models.voices import load_voices, save_voices
from sfd_engine.speakers import enroll, load_profile, save_profile
from sfd_engine.training import voices as training

TIME_S = np.arange(80000) / 8000
HISS = np.random.default_rng(0).normal(size=80000).astype(np.float32)
NOT_SPEECH = {
    "silence": 0 * HISS,
    "hiss": HISS,
    "bursts": HISS * (TIME_S % 0.5 < 0.25),
    "beeps": (np.sin(2 * np.pi * 440 * TIME_S) * (TIME_S % 1 < 0.5)).astype(np.float32),
    "nothing": HISS[:0],
}


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_what_is_not_speech_is_refused(name):
    with pytest.raises(SfdError, match=rf"{name}: found 0.0 s of speech.*at least 2 s"):
        enroll([Recording(NOT_SPEECH[name], 8000, name)], "nobody")


def test_silence_does_not_make_up_for_too_little_speech(utterances):
    short = cut(read_utterance(utterances["af_heart-10"]), 0, 1.2)
    with pytest.raises(SfdError, match="at least 2 s"):
        enroll([replace(short, samples=np.pad(short.samples, 80000))], "brief")


def test_rate_and_level_do_not_matter(utterances, mixed):
    own = [read_utterance(utterances[f"bm_george-0{n}"]) for n in range(6)]
    quiet = [Recording(resampled(r.samples, r.rate_hz, 44100) / 100, 44100) for r in own]
    george = enroll(quiet, "george")
    assert len(george.signal) == pytest.approx(len(enroll(own, "george").signal), rel=0.02)
    other = enroll([read_utterance(utterances["bm_george-10"])] * 3, "again")
    assert best_match(voice_features(other.signal), [(george, 1)]).profile is george


def test_a_long_enrolment_is_bounded(profile):
    long = Recording(np.tile(profile("af_heart").signal, 15), 8000)
    assert long.duration_s > 140
    assert len(enroll([long], "long").signal) / 8000 == pytest.approx(120, abs=1)


def test_a_profile_survives_its_file_and_a_damaged_one_is_named(profile, tmp_path):
    path = tmp_path / "Müller 实验.speaker"
    save_profile(profile("af_heart"), path)
    loaded = load_profile(path)
    assert (loaded.name, loaded.path) == ("af_heart", path)
    np.testing.assert_array_equal(loaded.signal, profile("af_heart").signal)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SfdError, match=r"实验\.speaker is damaged"):
        load_profile(path)


def test_enroll_then_decode_on_the_command_line(utterances, tmp_path):
    def sfd(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    files, output = [utterances[f"af_heart-0{n}"].path for n in range(6)], tmp_path / "Ann.speaker"
    assert sfd("enroll", *files, "-o", output).exit_code == 0
    test = utterances["af_heart-10"]
    decoded = sfd("decode", test.path, "--method", "speaker-weighted", "--target", output)
    assert " ".join(test.words) in decoded.stdout
    assert "Ann" in decoded.output
    recording = tmp_path / "precious.wav"
    recording.write_bytes(b"kept")
    assert sfd("enroll", "-o", recording, *files).exit_code == 2
    assert recording.read_bytes() == b"kept"


def test_rebuilt_gender_models_tell_new_voices_apart(utterances, profile, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SPECTRUM_COMPONENTS", 8)
    heard = [u for u in utterances.values() if u.speaker in ("af_heart", "bm_george")][::3]
    save_voices(
        training.train_voices(heard, [Recording(NOT_SPEECH["bursts"], 8000)]), tmp_path / "m"
    )
    voices = load_voices(tmp_path / "m")
    for name, own, other in [
        ("bf_emma", voices.female, voices.male),
        ("am_michael", voices.male, voices.female),
        ("am_fenrir", voices.speech, voices.noise),
    ]:
        features = voice_features(profile(name).signal)
        assert np.median(own.log_likelihood(features) - other.log_likelihood(features)) > 0
