"""New voices and recording conditions, made from old ones."""

import io

import numpy as np
import soundfile
import soxr
from scipy import fft, signal

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID

_SIZE = 256
_WINDOW = np.sqrt(signal.get_window("hann", _SIZE)).astype(np.float32)
_BINS = np.arange(_SIZE // 2 + 1)
_LIFTER = np.clip((20 - np.minimum(np.arange(_SIZE), _SIZE - np.arange(_SIZE))) / 6, 0, 1)
_TELEPHONE = signal.butter(4, (300, 3400), "bandpass", fs=GRID.rate_hz, output="sos")
_CODECS = (("WAV", "GSM610"), ("WAV", "ULAW"), ("WAV", "IMA_ADPCM"), ("OGG", "VORBIS"))


def random_equaliser(rng: np.random.Generator, spread_db: float) -> Array:
    """A smooth random gain for each bin of `change_voice`."""
    position = GRID.channel(_BINS * GRID.rate_hz / _SIZE) / GRID.channels
    orders = np.arange(1, 7)
    gain_db = rng.normal(0, spread_db / orders) @ np.cos(np.pi * np.outer(orders, position))
    return 10 ** (gain_db / 20)


def change_voice(speech: Array, pitch: float, formants: float, equaliser: Array) -> Array:
    """Scale pitch and formants independently. The duration is divided by `pitch`.

    Resampling moves both; a filter from the cepstral envelope then moves the formants back.
    """
    fast = soxr.resample(speech, GRID.rate_hz * pitch, GRID.rate_hz, "LQ")
    hop = _SIZE // 2
    halves = np.pad(fast, (hop, _SIZE - len(fast) % hop)).reshape(-1, hop)
    spectra = fft.rfft(np.hstack([halves[:-1], halves[1:]]) * _WINDOW)
    cepstra = fft.irfft(np.log(np.abs(spectra) + 1e-3))
    envelope = fft.rfft(cepstra * _LIFTER.astype(np.float32)).real
    source = np.minimum(np.round(_BINS * pitch / formants).astype(int), _BINS[-1])
    gain = np.exp(np.clip(envelope[:, source] - envelope, -2.5, 2.5)) * equaliser.astype(np.float32)
    frames = fft.irfft(spectra * gain) * _WINDOW
    return (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(fast)]


def telephone(signals: Array) -> Array:
    return signal.sosfilt(_TELEPHONE, signals).astype(np.float32)


def lossy(rng: np.random.Generator, mixture: Array) -> Array:
    """The mixture after a codec, or clipped."""
    peak = np.abs(mixture).max() + 1e-9
    if rng.random() < 0.2:
        limit = peak * rng.uniform(0.15, 0.6)
        return np.clip(mixture, -limit, limit)
    container, codec = _CODECS[rng.integers(len(_CODECS))]
    file = io.BytesIO()
    soundfile.write(file, mixture / (2 * peak), GRID.rate_hz, codec, format=container)
    file.seek(0)
    return soundfile.read(file, len(mixture), dtype="float32")[0] * (2 * peak)
