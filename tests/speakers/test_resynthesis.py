import numpy as np
import pytest

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import SfdError
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene


def snr_db(wanted, got):
    return 10 * np.log10(np.sum(wanted**2) / (np.sum((wanted - got) ** 2) + 1e-20))


def noise(rate_hz, seconds):
    samples = np.random.default_rng(0).normal(size=int(rate_hz * seconds))
    return Recording(samples.astype(np.float32), rate_hz)


def ones(recording):
    return np.ones((Scene(recording).frame_count, GRID.channels), bool)


@pytest.mark.parametrize("rate_hz", [8000, 11025, 16000, 44100, 192000])
def test_all_ones_returns_the_input_unclipped(rate_hz):
    recording = noise(rate_hz, 1.237)
    out = resynthesise(recording, ones(recording))
    assert out.dtype == np.float32
    assert snr_db(recording.samples, out) > 80


@pytest.mark.parametrize("rate_hz", [8000, 22050])
def test_a_range_equals_that_part_of_the_whole(rate_hz):
    recording = noise(rate_hz, 20)
    mask = np.random.default_rng(1).random(ones(recording).shape)
    whole = resynthesise(recording, mask)
    cuts = [0, 1, 37, 37, 1900, len(mask)]
    parts = [resynthesise(recording, mask, slice(*cuts[i : i + 2])) for i in range(len(cuts) - 1)]
    np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-5)


@pytest.mark.parametrize("rate_hz", [8000, 44100])
def test_the_a_priori_mask_separates_two_tones(rate_hz):
    time_s = np.arange(rate_hz) / rate_hz
    low, high = (np.sin(2 * np.pi * hz * time_s).astype(np.float32) for hz in (400, 2000))
    recording = Recording(low + high, rate_hz, sources=(low, high))
    mask = Scene(recording).a_priori_mask()
    assert snr_db(low, resynthesise(recording, mask)) > 20
    assert snr_db(high, resynthesise(recording, ~mask)) > 20


def test_above_the_band_the_top_channel_decides():
    tone = np.sin(2 * np.pi * 6000 * np.arange(16000) / 16000) * np.hanning(16000)
    recording = Recording(tone.astype(np.float32), 16000)
    top = ones(recording) & (np.arange(GRID.channels) == GRID.channels - 1)
    assert snr_db(tone, resynthesise(recording, top)) > 60
    assert np.abs(resynthesise(recording, ~top)).max() < 1e-3


def test_the_mask_of_another_recording_is_refused():
    with pytest.raises(SfdError, match="shape"):
        resynthesise(noise(8000, 1), ones(noise(8000, 2)))
