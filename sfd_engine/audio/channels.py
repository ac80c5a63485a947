"""Choosing the channels of a file that can be averaged without cancelling anything."""

from collections.abc import Iterable

import numpy as np

from sfd_engine.basics import Array

_FRAME_S = 0.128
_SILENT_DB = -35.0
_SAME_SOUND = 0.5  # coherence; two different talkers stay far below it
_OPPOSED = -0.3  # the correlation at one frequency
_OPPOSED_SHARE = 0.05  # of the frequencies


def safe_channels(blocks: Iterable[Array], rate_hz: int, count: int) -> list[int]:
    """The strongest channel, and every other that is neither silent nor at odds with one chosen.

    Channels are at odds if they are coherent but out of phase, as an inverted or delayed copy is.
    A file with a talker on each side keeps both. `blocks` are samples × channels.
    """
    size = 1 << round(np.log2(_FRAME_S * rate_hz))
    band = slice(max(2, round(70 * size / rate_hz)), round(4000 * size / rate_hz))
    window = np.hanning(size).astype(np.float32)
    cross = np.zeros((len(range(size // 2 + 1)[band]), count, count), complex)
    for block in blocks:
        centred = np.pad(block - block.mean(axis=0), ((0, -len(block) % size), (0, 0)))
        spectra = np.fft.rfft(centred.T.reshape(count, -1, size) * window)[..., band]
        spectra = spectra.transpose(2, 0, 1).astype(complex)
        cross += spectra @ spectra.conj().transpose(0, 2, 1)
    by_bin = cross.diagonal(axis1=1, axis2=2).real
    power = by_bin.sum(axis=0)
    coherent = np.abs(cross).sum(axis=0) > _SAME_SOUND * np.sqrt(np.outer(power, power))
    opposed = cross.real < _OPPOSED * np.sqrt(by_bin[:, :, None] * by_bin[:, None, :])
    clash = coherent & (opposed.mean(axis=0) > _OPPOSED_SHARE)
    strongest, *others = np.argsort(-power, kind="stable").tolist()
    chosen = [strongest]
    for channel in others:
        audible = power[channel] > power[strongest] * 10 ** (_SILENT_DB / 10)
        if audible and not clash[channel, chosen].any():
            chosen.append(channel)
    return sorted(chosen)
