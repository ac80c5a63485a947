"""Attaching clean sources to a mixture that was made elsewhere."""

from dataclasses import replace

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from sfd_engine.audio.mixing import energy, resampled
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID

_EXCERPT_S = 60.0
_LEAST_EXPLAINED_DB = 12.0  # lossy codecs leave an error about 20 dB down
_WEAKEST_SOURCE_DB = -45.0


def attach_sources(mixture: Recording, target: Recording, masker: Recording) -> Recording:
    """The mixture with two clean sources, which are resampled, shifted and scaled to sum to it.

    This finds the benchmark's centred padding, and any other offset. Sources that do not explain
    the mixture are refused. Whatever is left of it, such as faint noise, is in neither source.
    """
    whole = _analysed(mixture)
    clean = [_analysed(source) for source in (target, masker)]
    lags = [_lag(whole, source) for source in clean]
    for first, second in ((0, 1), (1, 0)):  # a quiet source shows once the loud one is taken away
        placed = _shifted(clean[first], lags[first], len(whole))
        rest = whole - _gains(whole, [placed])[0] * placed
        lags[second] = _lag(rest, clean[second])
    sources = [_at_own_rate(mixture, target, lags[0]), _at_own_rate(mixture, masker, lags[1])]
    in_band = [resampled(source, mixture.rate_hz, GRID.rate_hz) for source in sources]
    gains = _gains(whole, in_band)
    if not _explains(whole, gains[0] * in_band[0], gains[1] * in_band[1]):
        raise SfdError(
            f"{target.path or target.name} and {masker.path or masker.name} do not sum to "
            f"{mixture.path or mixture.name}: choose the two recordings that it was mixed from"
        )
    return replace(mixture, sources=(gains[0] * sources[0], gains[1] * sources[1]))


def _explains(whole: Array, first: Array, second: Array) -> bool:
    """Whether two different signals both have a part in a third, and leave little of it."""
    error, weaker = energy(whole - first - second), min(energy(first), energy(second))
    return (
        float(first @ second) ** 2 < 0.5 * energy(first) * energy(second)
        and error < min(weaker, energy(whole) * 10 ** (-_LEAST_EXPLAINED_DB / 10))
        and weaker > energy(whole) * 10 ** (_WEAKEST_SOURCE_DB / 10)
    )


def _analysed(recording: Recording) -> Array:
    return resampled(recording.samples - recording.samples.mean(), recording.rate_hz, GRID.rate_hz)


def _lag(whole: Array, part: Array) -> int:
    """Where `part` starts in `whole`, from the whitened cross-correlation of its loudest minute."""
    size = GRID.samples(_EXCERPT_S)
    start = max(range(0, len(part), size), key=lambda at: energy(part[at : at + size]))
    excerpt = part[start : start + size]
    length = next_fast_len(len(whole) + len(excerpt), real=True)
    cross = rfft(whole, length) * rfft(excerpt, length).conj()
    correlation = irfft(cross / (np.sqrt(np.abs(cross)) + np.float32(1e-20)), length)
    peak = int(np.abs(correlation).argmax())
    return (peak if peak < len(whole) else peak - length) - start


def _shifted(samples: Array, lag: int, length: int) -> Array:
    placed = np.zeros(length, np.float32)
    kept = samples[max(0, -lag) : max(0, length - lag)]
    placed[max(0, lag) : max(0, lag) + len(kept)] = kept
    return placed


def _at_own_rate(mixture: Recording, source: Recording, grid_lag: int) -> Array:
    """A source on the mixture's samples, at the best offset near one found on the grid."""
    samples = resampled(source.samples - source.samples.mean(), source.rate_hz, mixture.rate_hz)
    lag = GRID.samples(grid_lag / GRID.rate_hz, mixture.rate_hz)
    reach = -(-mixture.rate_hz // GRID.rate_hz) - 1
    length = len(mixture.samples)
    best = max(
        range(lag - reach, lag + reach + 1),
        key=lambda near: abs(mixture.samples @ _shifted(samples, near, length)),
    )
    return _shifted(samples, best, length)


def _gains(whole: Array, parts: list[Array]) -> Array:
    """The least-squares weights of some signals in their sum."""
    products = [[np.einsum("i,i->", a, b, dtype=float) for b in (*parts, whole)] for a in parts]
    system = np.array(products)
    return np.linalg.lstsq(system[:, :-1], system[:, -1])[0].astype(np.float32)
