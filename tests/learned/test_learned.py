from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise, room_response
from sfd_engine.basics import Cancelled, SfdError
from sfd_engine.bundled import resource
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.corrections import force_fragment
from sfd_engine.evaluation.words import best_pairing, word_errors
from sfd_engine.examples import load_example
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.fragments import streams
from sfd_engine.methods import learned
from sfd_engine.methods.decoder import Decoder, decode
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_engine.methods.settings import Settings
from sfd_engine.speakers import enroll


def said(result):
    return [tuple(word.word for word in talker.words) for talker in result.talkers]


def loudest_fragment(decoder, result, mask):
    energy = cell_energy(decoder.scene.ratemap) * mask
    return np.bincount(result.fragments.ravel(), energy.ravel()).argmax()


@pytest.mark.parametrize(("target", "order"), [("female", 1), ("male", -1)])
def test_both_talkers_are_transcribed_with_the_target_first(example, target, order):
    result = decode(example, Settings(target=target))
    assert said(result) == list(example.references[::order])
    assert not result.choice.close_call


@pytest.mark.parametrize("tir_db", [-8, 8])
def test_louder_picks_the_louder_talker_and_swapping_the_other(mixed, tir_db):
    recording = mixed("af_heart-02", "am_michael-03", tir_db)
    louder = recording.references[tir_db < 0]
    assert said(decode(recording))[0] == louder
    assert said(decode(recording, Settings(swapped=True)))[1] == louder


def test_equal_levels_are_a_close_call(example):
    assert decode(example).choice.close_call


def test_a_profile_finds_its_talker_and_an_absent_one_gets_no_words(mixed, speech_of):
    recording = mixed("am_fenrir-12", "af_heart-13")
    present, absent = (enroll([speech_of(v, range(8))], v) for v in ("am_fenrir", "bm_george"))
    found = decode(recording, Settings(target=present))
    assert (said(found)[0], found.choice.speaker) == (recording.references[0], "am_fenrir")
    refused = decode(recording, Settings(target=absent))
    assert refused.choice.no_match
    assert not refused.target.timeline
    assert not refused.mask.any()


def test_a_clean_profile_finds_its_talker_in_a_noisy_room(mixed, speech_of):
    rng, recording = np.random.default_rng(0), mixed("am_fenrir-12", "af_heart-13")
    heard = sum(fftconvolve(source, room_response(rng, 0.3)) for source in recording.sources)
    heard += 0.18 * heard.std() * coloured_noise(rng, len(heard))
    profile = enroll([speech_of("af_heart", range(8))], "her")
    result = decode(Recording(heard.astype(np.float32), 8000), Settings(target=profile))
    assert result.choice.speaker == "her"
    assert best_pairing(recording.references, said(result))[0] == 1


@pytest.mark.parametrize("name", ["af_heart-00", "bm_george-04", "am_fenrir-07"])
def test_one_talker_is_not_made_into_two(utterances, name):
    assert said(decode(read_utterance(utterances[name]))) == [utterances[name].words]


@pytest.mark.parametrize("voice", ["af_heart", "af_sarah", "am_fenrir"])
def test_one_talker_stays_one_across_pauses(utterances, voice):
    parts = [read_utterance(utterances[f"{voice}-0{n}"]).samples for n in range(3)]
    assert len(decode(Recording(np.concatenate(parts), 8000)).talkers) == 1


@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.parametrize("samples", [801, 16000, 80000])
def test_silence_and_noise_have_no_talkers(level, samples):
    noise = level * coloured_noise(np.random.default_rng(0), samples)
    assert decode(Recording(noise, 8000)).talkers == ()


def test_sentences_are_marked_as_unknown_and_not_forced_into_digits():
    recording = load_example("sentences")
    for samples, count in ((recording.samples, 2), *((s, 1) for s in recording.sources)):
        talkers = decode(Recording(samples, recording.rate_hz)).talkers
        assert len(talkers) == count
        for talker in talkers:
            assert sum(w.end_s - w.start_s for w in talker.unknown) > 0.5 * recording.duration_s
            assert not talker.words


def test_silence_around_the_speech_only_moves_the_times(example):
    settings = Settings(target="female")
    plain = decode(example, settings).target.words
    padded = decode(Recording(np.pad(example.samples, 24000), 8000), settings).target.words
    assert [w.word for w in padded] == [w.word for w in plain]
    assert [w.start_s - 3 for w in padded] == pytest.approx([w.start_s for w in plain], abs=0.021)


def test_the_a_priori_mask_is_decoded_as_it_is(example):
    decoder = Decoder(example, Settings(a_priori="mask"))
    result, sounding = decoder.decode(), decoder.scene.sounding
    assert np.array_equal(result.mask[sounding], decoder.scene.a_priori_mask()[sounding])
    assert said(result) == list(example.references)


def test_gaussian_models_decode_the_learned_masks(example):
    result = decode(example, Settings(target="female", model=resource("models", "digits.model")))
    assert word_errors(example.references[0], said(result)[0]).errors <= 2
    assert result.model_hash != decode(example).model_hash


def test_forced_cells_are_certain_and_leave_the_fragments_alone(example):
    decoder = Decoder(example, Settings(target="female"))
    before = decoder.decode()
    kept = before.soft_mask.copy()
    forced = np.random.default_rng(0).choice([0, 0, TARGET, BACKGROUND], before.mask.shape)
    after = decoder.decode(forced)
    assert (after.soft_mask[forced == TARGET] == 1).all()
    assert (after.soft_mask[forced == BACKGROUND] == 0).all()
    assert np.array_equal(after.fragments, before.fragments)
    assert np.array_equal(before.soft_mask, kept)
    assert not decoder.decode(np.full(kept.shape, BACKGROUND)).target.timeline
    assert np.array_equal(decoder.decode().soft_mask, kept)


def test_one_click_picks_the_target_unless_the_user_named_it(example):
    for target, order in (("louder", -1), ("female", 1)):
        decoder = Decoder(example, Settings(target=target))
        before = decoder.decode()
        fragment = loudest_fragment(decoder, before, before.other_mask**4)
        after = decoder.decode(force_fragment(before, fragment, TARGET))
        assert best_pairing(said(before)[::order], said(after))[0] == 0


def test_the_search_undoes_a_swap_between_unlike_voices(example, monkeypatch):
    hear = streams.hear

    def swapping(networks, signal, ratemap, bins):
        signs = np.where(np.arange(len(ratemap)) < 140, 1, -1)
        masks, bonds = hear(networks, signal, ratemap, bins)
        found = streams.turned(masks, signs)
        found[:, 137:143] = found[:, 137:143].mean(0)  # the network is unsure where it swaps
        return found, bonds * signs[::2, None, None]

    monkeypatch.setattr(streams, "hear", swapping)
    decoder = Decoder(example, Settings(target="female"))
    energy, truth = cell_energy(decoder.scene.ratemap), decoder.scene.a_priori_mask()
    assert energy[decoder.decode().mask == truth].sum() > 0.85 * energy.sum()


def test_one_click_repairs_a_swap_that_the_search_left(example, monkeypatch):
    assign = learned.assign

    def misled(groups, *rest):
        found = assign(groups, *rest)
        link = len(groups.holds) * 2 // 3
        turn = np.where(np.arange(len(found.signs)) > link, -1, 1)
        groups.holds[link] = 0.0
        return replace(found, signs=found.signs * turn, odds=0.1 * found.signs * turn)

    monkeypatch.setattr(learned, "assign", misled)
    decoder = Decoder(example, Settings(target="female"))
    before = decoder.decode()
    assert said(before)[0] != example.references[0]
    assert before.swap_points_s
    lost = decoder.scene.a_priori_mask() * before.other_mask**4
    after = decoder.decode(force_fragment(before, loudest_fragment(decoder, before, lost), TARGET))
    assert said(after) == list(example.references)


def test_a_long_recording_keeps_each_talker_across_its_pieces(long):
    decoder = Decoder(long, Settings(target="male"))
    result, energy = decoder.decode(), cell_energy(decoder.scene.ratemap)
    right = energy * (result.mask == decoder.scene.a_priori_mask(1))
    assert long.duration_s > 20
    for part in np.array_split(np.arange(len(energy)), 12):
        assert right[part].sum() > 0.75 * energy[part].sum()
    for reference, words in zip(long.references[::-1], said(result), strict=True):
        assert word_errors(reference, words).accuracy >= 90


def test_a_click_decodes_only_its_pieces_and_gives_what_a_full_run_does(long):
    decoder, stages = Decoder(long, Settings(target="male")), []
    before = decoder.decode()
    word = before.target.words[20]
    forced = np.zeros_like(before.forced)
    forced[GRID.frames(word.start_s) : GRID.frames(word.end_s)] = BACKGROUND
    after = decoder.decode(forced, lambda stage, done: stages.append(stage))
    fresh = decode(long, decoder.settings, forced)
    assert 1 <= len(stages) <= 2
    assert after.talkers == fresh.talkers != before.talkers
    assert np.array_equal(after.soft_mask, fresh.soft_mask)


def test_a_cancelled_decode_goes_on_to_the_same_result(long):
    def cancel(stage, done):
        if stage == "Decoding" and done > 0.4:
            raise Cancelled

    decoder = Decoder(long)
    with pytest.raises(Cancelled):
        decoder.decode(None, cancel)
    assert decoder.decode().talkers == decode(long).talkers


def test_damaged_networks_are_refused_by_name(example, tmp_path):
    (tmp_path / "grouping.onnx").write_bytes(b"not a network")
    with pytest.raises(SfdError, match=r"grouping\.onnx is damaged"):
        decode(example, Settings(model=tmp_path))
