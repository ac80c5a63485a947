import numpy as np
import pytest
import scipy.fft
import scipy.stats

from sfd_engine.features.activity import widened, windowed_mean
from sfd_engine.features.grid import GRID
from sfd_engine.features.mfcc import BANDS, cepstra, deltas, log_mel, mfcc
from sfd_engine.features.voice import strongest_pitch
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.search.weighting import (
    frame_weights,
    quieter_than,
    speaker_score,
    weighted_scores,
    window_frames,
)

rng = np.random.default_rng(0)


def test_cepstra_are_the_orthonormal_dct():
    bands = rng.normal(size=(5, BANDS))
    expected = scipy.fft.dct(bands, norm="ortho")[:, :13]
    np.testing.assert_allclose(cepstra(bands, 13), expected, atol=1e-5)


def test_deltas_are_the_slope_of_a_ramp():
    np.testing.assert_allclose(deltas(3.0 * np.arange(10)[:, None])[2:-2], 3)


@pytest.mark.parametrize("samples", [0, 1, 80, 81, 8000])
def test_there_is_a_row_for_each_frame_of_the_grid(samples):
    assert len(mfcc(np.zeros(samples, np.float32))) == GRID.frame_count(samples)


@pytest.mark.parametrize("frame", [7, 2047, 2048, 4100])
def test_a_click_is_loudest_in_its_own_frame(frame):
    signal = np.zeros(4200 * GRID.hop, np.float32)
    signal[frame * GRID.hop + GRID.hop // 2] = 10
    assert log_mel(signal).sum(axis=1).argmax() == frame


@pytest.mark.parametrize("pitch_hz", [85, 120, 180, 260, 340])
def test_the_pitch_of_a_harmonic_tone(pitch_hz):
    numbers = np.arange(1, 3800 // pitch_hz)[:, None]
    tone = np.sum(np.sin(2 * np.pi * numbers * pitch_hz * np.arange(4000) / 8000) / numbers, axis=0)
    octaves, strength = strongest_pitch(tone.astype(np.float32))[5:-5].T
    np.testing.assert_allclose(2**octaves, pitch_hz, rtol=0.02)
    noise = strongest_pitch(rng.normal(size=4000).astype(np.float32))[:, 1]
    assert strength.min() > noise.max()


def test_the_papers_windows_in_frames():
    assert [window_frames(ms) for ms in (10, 30, 70, 130)] == [1, 1, 5, 11]


def test_equation_4_is_the_mean_over_the_window():
    ratio = rng.normal(size=30)
    expected = [ratio[max(0, t - 2) : t + 3].mean() for t in range(30)]
    np.testing.assert_allclose(speaker_score(ratio, 70), expected, atol=1e-6)
    np.testing.assert_allclose(windowed_mean(ratio, 101), ratio.mean())


def test_widening():
    assert widened(np.arange(7) == 1, 2).tolist() == [True] * 4 + [False] * 3


def test_equation_6_is_a_sigmoid_and_at_infinity_a_step():
    score = np.array([-900, -1, 0.25, 0.5, 2, 900])
    expected = scipy.stats.logistic.cdf(3 * (score - 0.5))
    np.testing.assert_allclose(frame_weights(score, 0.5, 3), expected, atol=1e-6)
    assert frame_weights(score, 0.5, np.inf).tolist() == [0, 0, 0, 1, 1, 1]


def test_equation_5_scales_each_frame():
    scores, weights = rng.normal(size=(4, 3)), rng.random(4)
    np.testing.assert_allclose(weighted_scores(scores, weights, 0), np.diag(weights) @ scores)


def test_the_level_bound_is_a_normal_distribution_function():
    state = Gaussians(np.ones((1, 1)), np.full((1, 1, 1), 5.0), np.full((1, 1, 1), 16.0))
    level = np.linspace(-10, 25, 15)
    expected = scipy.stats.norm.cdf(level - 3, 5, 4)
    np.testing.assert_allclose(np.exp(quieter_than(state, level)[:, 0]), expected, atol=0.011)
