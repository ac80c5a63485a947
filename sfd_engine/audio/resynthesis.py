"""Audio through a mask, at the recording's own rate."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID

_HOP_S = 0.01
_OVERLAP = 4
_BLOCK_SAMPLES = 1 << 17
# A cell is read at the end of its frame, after the smoother and the gammatone have delayed it.
_DELAY_S = GRID.smoothing_s + 3 / (2 * np.pi * 1.019 * GRID.bandwidth_hz)


def resynthesise(recording: Recording, mask: Array, frames: slice | None = None) -> Array:
    """The recording with each cell scaled by a mask (frames × channels, boolean or 0 to 1).

    Returns float32 at the recording's rate, aligned with it and never clipped. With `frames`,
    only the samples of those frames are computed; they equal that part of the whole. Above the
    analysed band, the gain is that of the top channel.
    """
    rate_hz, length = recording.rate_hz, len(recording.samples)
    expected = recording.duration_s / GRID.hop_s
    if mask.ndim != 2 or mask.shape[1] != GRID.channels or abs(len(mask) - expected) > 2:
        raise SfdError(f"{recording.name}: a mask of shape {mask.shape} is not this recording's")
    first, last, _ = (frames or slice(None)).indices(len(mask))
    start = min(length, GRID.samples(GRID.seconds(first), rate_hz))
    stop = length if last == len(mask) else min(length, GRID.samples(GRID.seconds(last), rate_hz))
    hop = _smooth_number(_HOP_S * rate_hz)
    spread = _channels_to_bins(np.fft.rfftfreq(hop * _OVERLAP, 1 / rate_hz))
    out = np.empty(max(0, stop - start), np.float32)
    for at in range(start, stop, _BLOCK_SAMPLES):
        end = min(stop, at + _BLOCK_SAMPLES)
        windows = np.arange(at // hop - _OVERLAP + 1, -(-end // hop))
        gains = _mask_at(mask, (windows + _OVERLAP / 2) * hop / rate_hz) @ spread
        block = _filter(recording.samples, windows[0], hop, gains)
        out[at - start : end - start] = block[at - windows[0] * hop : end - windows[0] * hop]
    return out


def _smooth_number(about: float) -> int:
    """The nearest length that an FFT does quickly."""
    lengths = [odd << shift for odd in (1, 3, 5, 9, 15, 45) for shift in range(13)]
    return min(lengths, key=lambda length: abs(length - about))


def _channels_to_bins(bins_hz: Array) -> Array:
    """Channels × bins weights that interpolate a mask. Each column sums to one."""
    position = GRID.channel(bins_hz)
    channels = np.arange(GRID.channels)[:, None]
    weights = np.maximum(0, 1 - np.abs(channels - np.clip(position, 0, GRID.channels - 1)))
    return weights.astype(np.float32)


def _mask_at(mask: Array, times_s: Array) -> Array:
    """The mask for the sound at some times, allowing for each channel's delay."""
    position = np.clip((times_s[:, None] + _DELAY_S) / GRID.hop_s - 1, 0, len(mask) - 1)
    before = position.astype(np.intp)
    after = np.minimum(before + 1, len(mask) - 1)
    share = (position - before).astype(np.float32)
    channels = np.arange(GRID.channels)
    return (1 - share) * mask[before, channels] + share * mask[after, channels]


def _filter(samples: Array, first_window: int, hop: int, gains: Array) -> Array:
    """Weighted overlap-add with one row of gains per window, from the first window's start."""
    size, count = hop * _OVERLAP, len(gains)
    start = first_window * hop
    padded = np.zeros((count + _OVERLAP - 1) * hop, np.float32)
    part = samples[max(0, start) : start + len(padded)]
    padded[max(0, -start) :][: len(part)] = part
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    spectra = np.fft.rfft(sliding_window_view(padded, size)[::hop] * window)
    pieces = np.fft.irfft(spectra * gains, size) * (window * hop / (window @ window))
    out = np.zeros((count + _OVERLAP - 1, hop), np.float32)
    for offset in range(_OVERLAP):
        out[offset : offset + count] += pieces[:, offset * hop : (offset + 1) * hop]
    return out.ravel()
