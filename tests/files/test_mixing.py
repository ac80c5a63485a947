from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

import sfd_engine as api
from sfd_engine.audio.mixing import ratio_db, remix, speech_span_s
from sfd_engine.corpus.reading import read_speech, read_utterance


def db(one, other):
    return 10 * np.log10(np.sum(np.square(one)) / np.sum(np.square(other)))


def test_a_row_follows_the_benchmarks_recipe(utterances, mixed):
    cuts = []
    for utterance in (utterances["af_heart-10"], utterances["am_michael-10"]):
        start, end = (round(8000 * t) for t in (utterance.times_s[0][0], utterance.times_s[-1][1]))
        cuts.append(soundfile.read(utterance.path)[0][start:end])
    target, masker = cuts
    masker = np.pad(masker, (len(target) - len(masker)) // 2)
    expected = target + masker * 10 ** ((db(target, masker) - 10) / 20)
    mixture = mixed("af_heart-10", "am_michael-10", 10)
    np.testing.assert_allclose(mixture.samples, expected, atol=1e-6)
    assert mixture.references[1] == ("three", "five", "nine", "nine", "oh")


def test_a_mixture_never_clips_and_can_be_set_to_another_ratio(mixed):
    loud = mixed("af_heart-10", "am_michael-10", -30)
    assert np.abs(loud.samples).max() < 1
    assert db(*loud.sources) == pytest.approx(-30, abs=0.01)
    again = remix(loud, 6)
    assert ratio_db(again) == pytest.approx(6, abs=0.01)
    np.testing.assert_array_equal(again.samples, sum(again.sources))


def test_end_points_are_near_the_word_times_even_in_noise(utterances):
    rng, errors_s = np.random.default_rng(0), []
    for utterance in list(utterances.values())[::4]:
        recording = read_utterance(utterance)
        padded = np.pad(recording.samples, 8000)
        padded[2000:2040] += 0.3  # a click is not speech
        noisy = padded + rng.standard_normal(len(padded)) * recording.samples.std() / 100
        found_s = np.subtract(speech_span_s(replace(recording, samples=noisy)), 1)
        errors_s.append(np.abs(found_s - (utterance.times_s[0][0], utterance.times_s[-1][1])))
    assert np.median(errors_s) < 0.06
    assert np.max(errors_s) < 0.3


def test_mix_takes_any_rates_and_keeps_its_inputs(sfd, utterances, clean_wav):
    masker = soxr.resample(read_utterance(utterances["am_michael-10"]).samples, 8000, 44100)
    soundfile.write("m.wav", np.c_[masker, -masker], 44100)
    sfd("mix", clean_wav, "m.wav", "--tir", -5, "-o", "mix.wav", "--sources")
    (whole, rate), (first, _), (second, _) = (soundfile.read(f"mix{n}.wav") for n in ("", -1, -2))
    assert rate == 8000
    assert db(first, second) == pytest.approx(-5, abs=0.01)
    np.testing.assert_allclose(whole, first + second, atol=1e-6)
    assert len(whole) < soundfile.info(clean_wav).frames - 1600
    assert "is an input" in sfd("mix", clean_wav, "m.wav", "-o", "./m.wav", status=1).stderr
    soundfile.write("none.wav", np.zeros(8000), 8000)
    assert "none.wav is silent" in sfd("mix", "m.wav", "none.wav", "-o", "x.wav", status=1).stderr


@pytest.mark.parametrize("tir_db", [0, 20, -10])
@pytest.mark.parametrize(("mixture_hz", "source_hz"), [(8000, 44100), (22050, 8000)])
def test_uncut_sources_of_another_rate_are_aligned(utterances, tir_db, mixture_hz, source_hz):
    def at(recording, rate_hz):
        samples = soxr.resample(recording.samples, 8000, rate_hz)
        return replace(recording, samples=samples, rate_hz=rate_hz)

    pair = utterances["bf_emma-07"], utterances["af_sarah-00"]
    mixture = api.mix(*(at(read_speech(u), mixture_hz) for u in pair), tir_db)
    originals = (at(read_utterance(u), source_hz) for u in pair)
    attached = api.attach_sources(replace(mixture, sources=()), *originals)
    for found, true in zip(attached.sources, mixture.sources, strict=True):
        assert db(true, true - found) > 20


@pytest.mark.parametrize("second", ["bm_george-01", "af_heart-10", "the mixture"])
def test_sources_that_do_not_sum_to_the_mixture_are_refused(utterances, mixed, second):
    mixture = mixed("af_heart-10", "am_michael-10", 20)
    wrong = read_utterance(utterances[second]) if second in utterances else mixture
    with pytest.raises(api.SfdError, match="do not sum to"):
        api.attach_sources(mixture, read_utterance(utterances["af_heart-10"]), wrong)
