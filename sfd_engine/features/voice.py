"""What the speaker models see of each frame: the shape of its spectrum, and its pitch."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import level_db
from sfd_engine.features.grid import GRID
from sfd_engine.features.mfcc import cepstra, deltas, log_mel, windows

_CEPSTRA = 20
_WINDOW = 320
_FFT_SIZE = 512
_PITCH_HZ = np.geomspace(60, 400, 96)
_ENVELOPE_HZ = 150.0
_OCTAVE_BONUS = np.linspace(0, 0.05, len(_PITCH_HZ), dtype=np.float32)  # against subharmonics

_BINS_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / GRID.rate_hz)
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_BAND = (np.minimum(_BINS_HZ / 80, 1) / (1 + (_BINS_HZ / 1500) ** 4)).astype(np.float32)


def _smoother() -> Array:
    bell = np.exp(-0.5 * np.minimum(np.square((_BINS_HZ[:, None] - _BINS_HZ) / _ENVELOPE_HZ), 60))
    return (bell / bell.sum(axis=0)).astype(np.float32)


def _combs() -> Array:
    """Bins × pitches: cosines that give an autocorrelation, corrected for the taper's own."""
    cosines = np.cos(2 * np.pi * _BINS_HZ[:, None] / _PITCH_HZ)
    taper = np.abs(np.fft.rfft(_TAPER, _FFT_SIZE)) ** 2
    return (_BAND[:, None] * cosines / np.sqrt(taper @ cosines / taper.sum())).astype(np.float32)


_SMOOTHER, _COMBS = _smoother(), _combs()


@dataclass(frozen=True, eq=False)
class VoiceFeatures:
    """`spectrum` is cepstra, their slopes and `pitch`, which is octaves and strength."""

    spectrum: Array
    level_db: Array

    @property
    def pitch(self) -> Array:
        return self.spectrum[:, -2:]

    def __getitem__(self, frames: slice | Array) -> "VoiceFeatures":
        return VoiceFeatures(self.spectrum[frames], self.level_db[frames])


def voice_features(signal: Array) -> VoiceFeatures:
    """The level (cepstrum 0) is left out of the features, since a talker may be the quieter one."""
    static = cepstra(log_mel(signal), _CEPSTRA)
    features = np.hstack([static[:, 1:], deltas(static), strongest_pitch(signal)])
    return VoiceFeatures(features, level_db(signal))


def strongest_pitch(signal: Array) -> Array:
    """Frames × 2: log2 of the strongest pitch in hertz, and how periodic the frame is at it.

    It is the peak of a generalised autocorrelation of the partly whitened spectrum.
    """
    blocks = []
    for block in windows(signal, _WINDOW):
        magnitude = np.abs(np.fft.rfft(block * _TAPER, _FFT_SIZE)) + np.float32(1e-2)
        envelope = magnitude @ _SMOOTHER
        root = np.sqrt(envelope)
        salience = ((magnitude - envelope) / root) @ _COMBS / (root @ _BAND)[:, None]
        best = (salience + _OCTAVE_BONUS).argmax(axis=1)
        blocks.append(np.c_[np.log2(_PITCH_HZ[best]), salience[np.arange(len(best)), best]])
    return np.concatenate(blocks, dtype=np.float32)
