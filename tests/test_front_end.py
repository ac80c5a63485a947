import numpy as np
import pytest
from scipy import signal

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise, room_response
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import filterbank, ratemap
from sfd_engine.features.scene import Scene, to_grid_rate

TIME_S = np.arange(8000) / 8000


def test_channels_are_evenly_spaced_in_erb_rate_between_the_papers_limits():
    assert GRID.centre_hz[[0, -1]] == pytest.approx([50, 3850])
    steps = np.diff(np.log(GRID.centre_hz + 228.83))
    assert steps == pytest.approx(steps[0], rel=1e-4)
    assert GRID.channel(GRID.centre_hz) == pytest.approx(np.arange(64), abs=1e-9)


@pytest.mark.parametrize("channel", [10, 30, 50])
def test_a_tone_gives_the_cube_root_of_its_amplitude_in_its_channel(channel):
    cells = ratemap(0.125 * np.sin(2 * np.pi * GRID.centre_hz[channel] * TIME_S))
    assert cells.shape == (100, 64)
    assert cells[50].argmax() == channel
    assert cells[50:, channel] == pytest.approx(0.5, rel=0.005)


@pytest.mark.parametrize("channel", [5, 25, 45])
def test_the_filters_match_scipys_gammatone(channel):
    ours = filterbank(signal.unit_impulse(2000))[0][:, channel]
    theirs = signal.gammatone(GRID.centre_hz[channel], "fir", numtaps=2000, fs=8000)[0]
    assert np.abs(np.fft.rfft(ours)) == pytest.approx(np.abs(np.fft.rfft(theirs)), abs=0.02)


def test_the_ratemap_ignores_level_offset_and_surrounding_silence(example):
    quiet = np.pad(example.samples / 100, 3 * example.rate_hz) + np.float32(0.002)
    plain = Scene(example).ratemap
    changed = Scene(Recording(quiet, example.rate_hz)).ratemap[300 : 300 + len(plain)]
    assert changed[5:] ** 3 == pytest.approx(plain[5:] ** 3, rel=0.01, abs=1e-3)


def test_resampling_in_blocks_keeps_a_tone_in_phase():
    tone = np.sin(2 * np.pi * 440 * np.arange(48000 * 50) / 48000).astype(np.float32)
    expected = np.sin(2 * np.pi * 440 * np.arange(8000 * 50) / 8000)
    assert np.abs(to_grid_rate(tone + 3, 48000) - expected)[400:-400].max() < 1e-3


def test_a_room_decays_at_its_reverberation_time():
    response = room_response(np.random.default_rng(0), 0.4)
    decay_db = 10 * np.log10(np.cumsum(response[::-1] ** 2)[::-1])  # Schroeder's integral
    assert -60 / np.polyfit(TIME_S[200:1600], decay_db[200:1600], 1)[0] == pytest.approx(0.4, 0.1)


def test_pink_noise_falls_three_decibels_an_octave():
    hz, power = signal.welch(coloured_noise(np.random.default_rng(0), 80000), 8000)
    slope = np.polyfit(np.log2(hz[4:-1]), 10 * np.log10(power[4:-1]), 1)[0]
    assert slope == pytest.approx(-3.01, abs=0.1)
