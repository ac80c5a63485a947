"""Mixing two talkers as in Coy and Barker's section 4.1."""

from dataclasses import replace

import numpy as np
import soxr

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID

_BELOW_PEAK_DB = 40.0
_ABOVE_FLOOR_DB = 10.0
_SURE_DB = 18.0  # below the peak
_SHORTEST_SOUND_S = 0.05
_LONGEST_CLOSURE_S = 0.15
_NEGLIGIBLE_OFFSET = 0.1  # of the RMS
_WIDEST_RATIO_DB = 100.0


def resampled(samples: Array, from_hz: int, to_hz: int) -> Array:
    return samples if from_hz == to_hz else soxr.resample(samples, from_hz, to_hz)


def energy(samples: Array) -> float:
    return float(np.einsum("i,i->", samples, samples, dtype=np.float64))


def centred(samples: Array, length: int) -> Array:
    """Padded with zeros to a length, equally at both ends."""
    before = (length - len(samples)) // 2
    return np.pad(samples, (before, length - len(samples) - before))


def speech_span_s(recording: Recording) -> tuple[float, float]:
    """Where the speech of a clean recording starts and ends.

    As in Rabiner and Sambur's detector, sustained loud frames are surely speech, and the weak
    sounds that adjoin them are too.
    """
    hop = GRID.samples(GRID.hop_s, recording.rate_hz)
    frames = recording.samples[: len(recording.samples) // hop * hop].reshape(-1, hop)
    power = frames.var(axis=1)
    if not power.any():
        return 0.0, recording.duration_s
    level_db = 10 * np.log10(np.maximum(power / power.max(), 1e-12))
    run = min(GRID.frames(_SHORTEST_SOUND_S), len(level_db))
    sustained_db = np.lib.stride_tricks.sliding_window_view(level_db, run).min(axis=1)
    sure_db = sustained_db.max() - _SURE_DB
    sure = np.flatnonzero(sustained_db >= sure_db)
    floor_db = np.percentile(level_db, 10)
    weak_db = max(sustained_db.max() - _BELOW_PEAK_DB, floor_db + _ABOVE_FLOOR_DB)
    audible = np.flatnonzero(level_db >= min(weak_db, sure_db))
    sounds = np.split(
        audible, np.flatnonzero(np.diff(audible) > GRID.frames(_LONGEST_CLOSURE_S)) + 1
    )
    speech = [sound for sound in sounds if sound[-1] >= sure[0] and sound[0] <= sure[-1]]
    frame_s = hop / recording.rate_hz
    return float(speech[0][0] * frame_s), float((speech[-1][-1] + 1) * frame_s)


def cut(recording: Recording, start_s: float, end_s: float) -> Recording:
    """A part of a recording. Times count from the start of its samples."""
    part = slice(*(GRID.samples(max(0.0, t), recording.rate_hz) for t in (start_s, end_s)))
    return replace(
        recording,
        samples=recording.samples[part],
        sources=tuple(source[part] for source in recording.sources),
        start_s=recording.start_s + part.start / recording.rate_hz,
    )


def end_pointed(recording: Recording) -> Recording:
    """Without the silence before and after the speech."""
    return cut(recording, *speech_span_s(recording))


def mix(target: Recording, masker: Recording, tir_db: float = 0.0) -> Recording:
    """Add two recordings, centred on each other, with `tir_db` between their total energies.

    The mixture has the lower of the two rates, so that bandwidth does not tell the talkers apart.
    It carries its sources, and their words where those are known, and it never clips.
    """
    rate_hz = min(target.rate_hz, masker.rate_hz)
    first, second = (_source(recording, rate_hz) for recording in (target, masker))
    length = max(len(first), len(second))
    first, second = _at_ratio(centred(first, length), centred(second, length), tir_db)
    references = target.references[:1]
    if references:
        references += masker.references[:1]
    name = f"{target.name}+{masker.name}"
    return Recording(first + second, rate_hz, name, sources=(first, second), references=references)


def ratio_db(recording: Recording) -> float:
    """The ratio of the total energies of a mixture's two sources."""
    if len(recording.sources) != 2:
        raise SfdError(f"{recording.name} has no clean sources: attach both, or mix two files")
    return float(10 * np.log10(energy(recording.sources[0]) / energy(recording.sources[1])))


def remix(recording: Recording, tir_db: float) -> Recording:
    """The same two sources at another ratio. The result is no longer the audio of any file."""
    ratio_db(recording)
    first, second = _at_ratio(recording.sources[0], recording.sources[1], tir_db)
    return replace(recording, samples=first + second, sources=(first, second), path=None, sha256="")


def _at_ratio(first: Array, second: Array, tir_db: float) -> tuple[Array, Array]:
    if not abs(tir_db) <= _WIDEST_RATIO_DB:
        raise SfdError(f"a ratio of {tir_db:g} dB cannot be mixed: stay within ±100 dB")
    second = second * np.float32(np.sqrt(energy(first) / energy(second) / 10 ** (tir_db / 10)))
    peak = max(np.abs(signal).max() for signal in (first, second, first + second))
    gain = np.float32(0.99 / peak if peak > 1 else 1)
    return first * gain, second * gain


def _source(recording: Recording, rate_hz: int) -> Array:
    samples = np.asarray(recording.samples, np.float32)
    if not len(samples) or samples.min() == samples.max():
        raise SfdError(f"{recording.path or recording.name} is silent: mix recordings of speech")
    if abs(samples.mean()) > _NEGLIGIBLE_OFFSET * samples.std():
        samples = samples - samples.mean()
    return resampled(samples, recording.rate_hz, rate_hz)
