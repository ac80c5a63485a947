"""`fragment` and `tracked`, from a recording to a result."""

from dataclasses import replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy import ndimage

from sfd_engine.audio.mixing import mix
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.corpus.reading import read_speech, read_utterance
from sfd_engine.corrections import doubtful_fragments, force_fragment
from sfd_engine.features.scene import Scene
from sfd_engine.methods import fragment_search
from sfd_engine.methods.decoder import Decoder, decode
from sfd_engine.methods.fragment_settings import FragmentSettings
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_engine.methods.settings import Settings
from sfd_engine.speakers import enroll


@pytest.fixture(params=["fragment", "tracked"])
def settings(request):
    return Settings(method=request.param, target="female")


@pytest.fixture(scope="module")
def profile(utterances):
    def profile(voice):
        names = [f"{voice}-{index:02}" for index in range(7, 14)]
        return enroll([read_utterance(utterances[name]) for name in names], voice)

    return profile


def words(talker):
    return tuple(word.word for word in talker.words)


def accuracy(pairs):
    errors = sum(Levenshtein.distance(words(talker), reference) for talker, reference in pairs)
    return 1 - errors / sum(len(reference) for _, reference in pairs)


def purity(result, scene, source):
    """How much of what the result gives to the target is that source's."""
    level = scene.ratemap**3 * result.mask
    return level[scene.a_priori_mask(source)].sum() / level.sum()


def test_both_talkers_are_mostly_right(settings, mixed):
    pairs = []
    for index in range(6):
        recording = mixed(f"af_sarah-{index:02}", f"am_michael-{index:02}")
        pairs += zip(decode(recording, settings).talkers, recording.references, strict=True)
    assert accuracy(pairs[::2]) > 0.7
    assert accuracy(pairs[1::2]) > 0.7


def test_the_level_of_the_recording_does_not_matter(settings, example):
    quiet = replace(example, samples=example.samples / 128)
    assert words(decode(quiet, settings).target) == words(decode(example, settings).target)


def test_a_swap_gives_the_other_gender(settings, example):
    swapped = decode(example, replace(settings, swapped=True))
    male = decode(example, replace(settings, target="male"))
    assert words(swapped.target) == words(male.target)
    assert accuracy([(male.target, example.references[1])]) >= 0.6


@pytest.mark.parametrize(
    "names", [("af_heart-02", "am_michael-02"), ("am_michael-02", "af_heart-02")]
)
def test_the_louder_talker_is_the_default_target(settings, mixed, names):
    recording, louder = mixed(*names, 10), replace(settings, target="louder")
    result = decode(recording, louder)
    assert purity(result, Scene(recording), 0) > 0.9
    assert not result.choice.close_call


def test_equal_levels_are_a_close_call(settings, example):
    assert decode(example, replace(settings, target="louder")).choice.close_call


@pytest.mark.parametrize("source", [0, 1])
def test_a_profile_picks_its_talker(settings, mixed, profile, source):
    voices = ("af_heart", "am_michael")
    scene = Scene(mixed(*(f"{voice}-02" for voice in voices)))
    result = decode(scene, replace(settings, target=profile(voices[source])))
    assert result.choice.speaker == voices[source]
    assert purity(result, scene, source) > 0.75


@pytest.mark.parametrize(
    ("absent", "voices"),
    [("af_heart", ("bm_george", "am_michael")), ("am_michael", ("af_sarah", "bf_emma"))],
)
def test_an_absent_speaker_gets_nobodys_words(settings, mixed, profile, absent, voices):
    recording = mixed(*(f"{voice}-02" for voice in voices))
    result = decode(recording, replace(settings, target=profile(absent)))
    assert result.choice.no_match
    assert not result.target.words and not result.mask.any()
    assert result.other.words


def test_one_talker_is_not_split_in_two(settings, utterances):
    spoken = [utterance for name, utterance in utterances.items() if name.endswith("-03")]
    results = [decode(read_utterance(u), replace(settings, target="louder")) for u in spoken]
    assert [len(result.talkers) for result in results] == [1] * 6
    assert accuracy([(r.target, u.words) for r, u in zip(results, spoken, strict=True)]) > 0.8


def test_a_lone_man_is_not_the_female_target(settings, utterances):
    result = decode(read_utterance(utterances["am_michael-03"]), settings)
    assert result.choice.no_match
    assert not result.target.words and result.other.words


@pytest.mark.parametrize("kind", ["silence", "noise", "hum", "click"])
def test_no_speech_gives_no_talkers(settings, kind):
    samples = {
        "silence": np.zeros(16000),
        "noise": np.random.default_rng(0).standard_normal(16000),
        "hum": np.sign(np.sin(2 * np.pi * 100 * np.arange(16000) / 8000 + 0.1)),
        "click": np.eye(1, 200, 90)[0],
    }[kind]
    assert decode(Recording(samples.astype(np.float32), 8000), settings).talkers == ()


def test_forced_cells_hold_and_leave_the_fragments_alone(settings, example):
    decoder = Decoder(example, settings)
    first = decoder.decode()
    forced = np.random.default_rng(0).choice([0, 0, TARGET, BACKGROUND], first.forced.shape)
    result = decoder.decode(forced)
    assert (result.soft_mask[forced == TARGET] == 1).all()
    assert (result.soft_mask[forced == BACKGROUND] == 0).all()
    assert np.array_equal(result.fragments, first.fragments)
    assert result.talkers == decode(example, settings, forced).talkers
    assert decoder.decode().talkers == first.talkers


def test_forcing_every_fragment_to_the_background_empties_the_transcript(settings, example):
    decoder = Decoder(example, replace(settings, word_count=3))
    result = decoder.decode()
    assert len(result.target.words) == 3
    assert not decoder.decode(BACKGROUND * (result.fragments > 0)).target.words


def test_forcing_the_a_priori_mask_decodes_as_it_does(example):
    scene, settings = Scene(example), Settings(method="fragment", target="female")
    forced = decode(scene, settings, np.where(scene.a_priori_mask(), TARGET, BACKGROUND))
    known = decode(scene, replace(settings, a_priori="mask"))
    assert np.array_equal(known.mask, scene.a_priori_mask())
    assert forced.target == known.target
    assert words(known.target) == example.references[0]


def test_a_click_overrides_one_connected_piece_of_a_harmonic_region(example):
    decoder = Decoder(example, Settings(method="fragment", target="female"))
    first = decoder.decode()
    harmonic = first.layers.harmonic > 0
    piece = np.bincount(first.fragments[harmonic & first.mask]).argmax()
    changed = decoder.decode(force_fragment(first, piece, BACKGROUND)).mask != first.mask
    assert np.array_equal(changed & harmonic, first.fragments == piece)
    assert ndimage.label(changed & harmonic)[1] == 1


def test_doubt_leads_to_large_fragments(settings, example):
    result = decode(example, settings)
    sizes = np.bincount(result.fragments.ravel())
    assert len(result.doubt) == len(sizes)
    assert sizes[doubtful_fragments(result)[0]] > np.median(sizes[1:])


def test_harmonic_only_has_no_inharmonic_fragments(settings, example):
    result = decode(example, replace(settings, fragment=FragmentSettings(harmonic_only=True)))
    assert np.array_equal(result.fragments > 0, result.layers.harmonic > 0)
    assert not result.soft_mask[result.fragments == 0].any()
    assert result.target.words


def test_the_result_says_when_fragments_were_merged(settings, example, monkeypatch):
    monkeypatch.setattr(fragment_search, "MOST_ALIVE", 3)
    assert any("merged" in note for note in decode(example, settings).notes)


def test_the_clean_sources_are_read_only_a_priori(settings, example):
    bare = replace(example, sources=(), references=())
    assert decode(bare, settings).talkers == decode(example, settings).talkers
    with pytest.raises(SfdError, match="clean sources"):
        decode(bare, replace(settings, a_priori="pitch"))


def test_a_long_recording_decodes_like_its_parts(settings, utterances):
    parts = [
        mix(*(read_speech(utterances[f"{voice}-{i:02}"]) for voice in ("af_sarah", "am_michael")))
        for i in range(7)
    ]
    whole = np.concatenate([np.pad(Scene(part).signal, 1600) for part in parts])
    apart = accuracy([(decode(part, settings).target, part.references[0]) for part in parts])
    reference = sum((part.references[0] for part in parts), ())
    assert accuracy([(decode(Recording(whole, 8000), settings).target, reference)]) > apart - 0.12


def test_settings_out_of_range_are_refused():
    with pytest.raises(SfdError, match="alpha"):
        FragmentSettings(alpha=float("nan"))
