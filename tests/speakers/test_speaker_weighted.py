import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise
from sfd_engine.basics import SfdError
from sfd_engine.corpus.reading import read_speech, read_utterance
from sfd_engine.evaluation.condition import Condition
from sfd_engine.evaluation.evaluate import evaluate
from sfd_engine.evaluation.frames import a_priori_frames
from sfd_engine.evaluation.weighting_tables import run_tables
from sfd_engine.evaluation.words import word_errors
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene
from sfd_engine.methods.decoder import Decoder, decode
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.weighting_settings import MODES, WeightingSettings

PLAIN, WEIGHTED = Settings("plain"), Settings("speaker-weighted")
BOTH_METHODS = pytest.mark.parametrize("settings", [PLAIN, WEIGHTED], ids=lambda s: s.method)
PAIRS = [("af_heart", "am_michael"), ("bm_george", "af_sarah"), ("bf_emma", "am_fenrir")]


def said(result):
    return tuple(word.word for word in result.target.words)


@pytest.fixture(scope="module")
def turns(utterances):
    """A man, and then a woman who is twice as loud."""
    man, woman = (read_speech(utterances[key]) for key in ("am_michael-12", "af_heart-10"))
    first, second = man.samples / man.samples.std(), 2 * woman.samples / woman.samples.std()
    sources = np.pad(second, (len(first), 0)), np.pad(first, (0, len(second)))
    references = woman.references + man.references
    return Recording(sum(sources), 8000, sources=sources, references=references)


@BOTH_METHODS
def test_one_talker_alone(utterances, settings):
    own = list(utterances.values())[::3]
    errors = sum(
        word_errors(u.words, said(decode(read_utterance(u), settings))).errors for u in own
    )
    assert errors <= 0.03 * sum(len(u.words) for u in own)


@BOTH_METHODS
def test_a_breath_is_not_a_word(utterances, settings):
    speech = read_speech(utterances["af_heart-10"])
    hiss = np.diff(np.random.default_rng(0).normal(size=(2, 1601))) * np.hanning(1600)
    breath = np.float32(0.3 * speech.samples.std() * hiss.ravel())
    samples = np.concatenate([np.pad(breath, 2000), speech.samples])
    assert said(decode(Recording(samples, 8000), settings)) == speech.references[0]


def test_profiles_and_genders_remove_errors_of_the_baseline(mixed, profile):
    errors = dict.fromkeys(("plain", "both", "target", "gender"), 0)
    for target, masker in PAIRS:
        for number in range(9, 14):
            recording = mixed(f"{target}-{number:02}", f"{masker}-{number:02}", 8)
            for name, settings in {
                "plain": PLAIN,
                "both": replace(WEIGHTED, target=profile(target), masker=profile(masker)),
                "target": replace(WEIGHTED, target=profile(target)),
                "gender": replace(WEIGHTED, target="female" if target[1] == "f" else "male"),
            }.items():
                heard = said(decode(recording, settings))
                errors[name] += word_errors(recording.references[0], heard).errors
    baseline = errors.pop("plain")
    assert errors.pop("gender") < baseline  # two of these men reach a woman's pitch
    assert max(errors.values()) < 0.7 * baseline, errors


@pytest.mark.parametrize("mode", MODES)
def test_word_times_stay_on_the_original_clock(turns, utterances, mode):
    settings = replace(WEIGHTED, target="female", weighting=WeightingSettings(mode=mode))
    result = decode(turns, settings)
    assert said(result) == turns.references[0]
    times_s = np.array(utterances["af_heart-10"].times_s)
    middles_s = times_s.mean(axis=1) + turns.duration_s - times_s[-1, 1]
    assert all(w.start_s < t < w.end_s for w, t in zip(result.target.words, middles_s, strict=True))


def test_louder_swapped_and_a_priori(turns):
    woman, man = turns.references
    result = decode(turns, WEIGHTED)
    assert word_errors(woman, said(result)).errors <= 1
    assert np.mean((result.layers.frame_weights > 0.5) == a_priori_frames(Scene(turns))) > 0.8
    assert word_errors(man, said(decode(turns, replace(WEIGHTED, swapped=True)))).errors <= 1
    assert said(decode(turns, replace(WEIGHTED, target="male", a_priori="mask"))) == woman


def test_the_joint_choice_names_the_speaker(mixed, profile):
    names = ("af_sarah", "af_heart", "bf_emma", "bm_george")
    settings = replace(WEIGHTED, candidates=tuple((profile(name), 1.0) for name in names))
    for name in names[:3]:
        assert decode(mixed(f"{name}-10", "am_fenrir-09", 10), settings).choice.speaker == name


def test_priors_decide_between_equal_candidates(turns, profile):
    twins = [replace(profile("af_heart"), name=name) for name in "ab"]

    def choice(*priors):
        candidates = tuple(zip(twins, priors, strict=True))
        return decode(turns, replace(WEIGHTED, candidates=candidates)).choice

    assert (choice(0.6, 0.4).speaker, choice(0.4, 0.6).speaker) == ("a", "b")
    assert choice(0.6, 0.4).close_call
    with pytest.raises(SfdError, match="priors"):
        choice(0, 0)


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("absent", ["bf_emma", "bm_george"])
def test_an_absent_speaker_gets_nobodys_words(turns, profile, absent, swapped):
    result = decode(turns, replace(WEIGHTED, target=profile(absent), swapped=swapped))
    assert result.choice.no_match
    assert (said(result), result.choice.speaker, result.mask.any()) == ((), None, False)


@BOTH_METHODS
@pytest.mark.parametrize("word_count", [None, 3])
@pytest.mark.parametrize("gain", [0, 0.1])
def test_silence_and_noise_give_no_talkers(settings, word_count, gain):
    noise = gain * coloured_noise(np.random.default_rng(0), 24000)
    assert decode(Recording(noise, 8000), replace(settings, word_count=word_count)).talkers == ()


@BOTH_METHODS
def test_a_known_length(turns, settings):
    assert len(said(decode(turns, replace(settings, word_count=4)))) == 4
    with pytest.raises(SfdError, match="too short"):
        decode(turns, replace(settings, word_count=200))


@pytest.mark.parametrize("mode", MODES)
def test_forced_time_ranges(turns, mode):
    weighting = WeightingSettings(mode=mode)
    decoder = Decoder(turns, replace(WEIGHTED, target="female", weighting=weighting))
    forced = np.full((decoder.scene.frame_count, GRID.channels), BACKGROUND, np.int8)
    assert said(decoder.decode(forced)) == ()
    forced[: np.flatnonzero(turns.sources[0])[0] // GRID.hop] = TARGET
    result = decoder.decode(forced)
    assert said(result) == turns.references[1]
    np.testing.assert_array_equal(result.mask, forced == TARGET)
    assert said(decoder.decode()) == turns.references[0]


def test_a_long_quiet_recording(turns, profile):
    long = Recording(np.tile(np.pad(turns.samples, 3000), 6) / 100, 8000)
    result = decode(
        long, replace(WEIGHTED, target=profile("af_heart"), masker=profile("am_michael"))
    )
    assert said(result) == 6 * turns.references[0]


def test_an_infinite_slope_is_the_step():
    assert WeightingSettings(slope=np.inf) == WeightingSettings(step=True)


def test_the_tables_agree_with_evaluate(corpus_dir, tmp_path):
    rows = [f"{a}-{n}\t{b}-{n}\t3" for a, b in PAIRS for n in (11, 12)]
    path = tmp_path / "list.tsv"
    path.write_text("\n".join(["target\tmasker\ttir_db", *rows]))
    text = run_tables(path, corpus_dir, tmp_path)
    assert all(f"Table {number}:" in text for number in range(1, 5))
    table = list(csv.DictReader(io.StringIO((tmp_path / "tables-1-4.csv").read_text())))
    as_set = [row for row in table if row["row"] == "As set"]
    for row, mode in zip(as_set, ("weight", "weight", "cut", "remove"), strict=True):
        settings = replace(WEIGHTED, weighting=WeightingSettings(mode=mode))
        condition = Condition("profile", enrol_masker=row["table"] == "1")
        errors = evaluate(path, settings, condition, corpus_dir, 1).figures["Target"].errors
        for kind in ("insertions", "deletions", "substitutions"):
            assert int(row[kind]) == getattr(errors, kind)
    plot = ElementTree.parse(tmp_path / "tables-1-4.svg")
    points = sum(row["row"] in ("Window", "Threshold") for row in table)
    assert len(plot.findall("{*}circle")) == points == 44
