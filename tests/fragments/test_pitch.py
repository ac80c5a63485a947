import numpy as np
import parselmouth
import pytest

from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.reading import read_speech
from sfd_engine.features.correlogram import FIRST_ENVELOPE_CHANNEL, correlogram
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import cell_energy, filterbank
from sfd_engine.features.scene import Scene
from sfd_engine.fragments.harmonic import harmonic_odds, harmonic_regions, track_stretches
from sfd_engine.fragments.pitch_tracks import a_priori_tracks, clean_pitch, estimated_tracks

THRESHOLD = 0.08
STEADY = slice(10, -10)


def buzz(pitch_hz, seconds=1.0):
    """Equal harmonics up to 3.5 kHz, on a pitch that may vary from sample to sample."""
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(pitch_hz, GRID.samples(seconds))) / GRID.rate_hz
    harmonics = np.arange(1, 3500 // np.max(pitch_hz))[:, None]
    return (np.sin(harmonics * phase) / np.sqrt(harmonics)).sum(axis=0).astype(np.float32)


def scene_of(samples):
    return Scene(Recording(samples, GRID.rate_hz))


def test_the_correlogram_is_the_normalised_correlation_of_each_channel():
    signal = np.random.default_rng(0).standard_normal(4000).astype(np.float32)
    output = filterbank(signal)[0][:, :FIRST_ENVELOPE_CHANNEL].astype(float)
    found = correlogram(signal, slice(30, 32))[1, :, :FIRST_ENVELOPE_CHANNEL]
    for lag in (0, 1, 57, 136):
        start = 31 * GRID.hop - 40 - lag // 2
        early, late = output[start : start + 120 : 2], output[start + lag : start + lag + 120 : 2]
        norms = np.linalg.norm(early, axis=0) * np.linalg.norm(late, axis=0)
        assert found[lag] == pytest.approx((early * late).sum(axis=0) / norms, abs=2e-3)


def test_high_channels_follow_the_envelope_and_not_the_carrier():
    time_s = np.arange(4000) / GRID.rate_hz
    signal = (1 + np.cos(2 * np.pi * 100 * time_s)) * np.sin(2 * np.pi * 2550 * time_s)
    lags = correlogram(signal, slice(25, 26))[0, :, round(float(GRID.channel(2550)))]
    assert lags[80] > 0.99  # where the carrier is in opposite phase
    assert lags[40] < -0.9


@pytest.mark.parametrize("pitch_hz", [70, 110, 173, 260, 350])
def test_one_buzz_has_one_pitch(pitch_hz):
    tracks = estimated_tracks(scene_of(buzz(pitch_hz)), THRESHOLD)
    assert tracks.pitch_hz[STEADY, 0] == pytest.approx(pitch_hz, rel=0.01)
    assert not tracks.voiced[:, 1].any()


@pytest.mark.parametrize("pair", [(100, 227), (118, 205), (105, 131), (190, 240)])
def test_two_buzzes_have_a_low_and_a_high_pitch(pair):
    tracks = estimated_tracks(scene_of(buzz(pair[0]) + buzz(pair[1])), THRESHOLD)
    assert (np.abs(tracks.pitch_hz[STEADY] / pair - 1) < 0.025).mean() > 0.85


@pytest.mark.parametrize("name", ["af_heart-02", "am_michael-03", "bf_emma-05", "bm_george-07"])
def test_the_pitch_of_clean_speech_is_praats(utterances, name):
    scene = Scene(read_speech(utterances[name]))
    pitch = parselmouth.Sound(scene.signal.astype(float), GRID.rate_hz).to_pitch_ac(0.01, 65)
    praat = np.array([pitch.get_value_at_time(t) for t in GRID.times_s(scene.frame_count) - 0.005])
    ratio = clean_pitch(scene.signal, scene.ratemap) / praat
    assert np.isfinite(ratio).sum() > 0.85 * np.isfinite(praat).sum()
    assert (np.abs(ratio[np.isfinite(ratio)] - 1) < 0.05).mean() > 0.9


def test_harmonic_cells_go_to_the_talker_who_dominates_them(mixed):
    scene = Scene(mixed("am_michael-02", "af_heart-02"))
    truth, level = scene.a_priori_mask(), np.sqrt(cell_energy(scene.ratemap))
    for tracks in (estimated_tracks(scene, THRESHOLD), a_priori_tracks(scene)):
        regions, odds = harmonic_regions(tracks), harmonic_odds(tracks, scene.ratemap)
        for first, found in ((regions == 1, regions > 0), (odds > 0, np.abs(odds) > 0.5)):
            assert level[found].sum() > 0.5 * level.sum()
            assert level[found & (first == truth)].sum() > 0.88 * level[found].sum()


def test_a_track_breaks_at_gaps_jumps_and_crossings():
    nan = np.nan
    first = [100, 101, nan, 102, 139, 141, 144, 148, 150]
    second = [nan, 176, 171, 166, 162, 158, 154, 150, 149]
    stretches = track_stretches(np.array([first, second]).T)
    assert stretches.T.tolist() == [[1, 1, 0, 2, 3, 3, 3, 4, 4], [0, 5, 5, 5, 5, 5, 5, 6, 6]]
