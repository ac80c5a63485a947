"""Choosing the channels of a file that can be averaged without cancelling anything."""

from collections.abc import Iterable

import numpy as np

from sfd_engine.basics import Array

_FRAME_S = 0.128
_SILENT_DB = -35.0
_SAME_SOUND = 0.5  # coherence; two different talkers stay far below it


def distinct_channels(blocks: Iterable[Array], rate_hz: int, count: int) -> list[int]:
    """The strongest channel, and every other that is neither silent nor a copy of a chosen one.

    A copy may be inverted, delayed or filtered, so copies are found by coherence. A file with a
    talker in each channel keeps both. `blocks` are samples × channels.
    """
    size = 1 << round(np.log2(_FRAME_S * rate_hz))
    band = slice(max(2, round(70 * size / rate_hz)), round(4000 * size / rate_hz))
    window = np.hanning(size).astype(np.float32)
    cross = np.zeros((len(range(size // 2 + 1)[band]), count, count), complex)
    for block in blocks:
        centred = np.pad(block - block.mean(axis=0), ((0, -len(block) % size), (0, 0)))
        spectra = np.fft.rfft(centred.T.reshape(count, -1, size) * window)[..., band]
        by_bin = spectra.transpose(2, 0, 1).astype(complex)
        cross += by_bin @ by_bin.conj().transpose(0, 2, 1)
    shared = np.abs(cross).sum(axis=0)
    power = shared.diagonal()
    strongest, *others = np.argsort(-power, kind="stable").tolist()
    chosen = [strongest]
    for channel in others:
        audible = power[channel] > power[strongest] * 10 ** (_SILENT_DB / 10)
        limits = _SAME_SOUND * np.sqrt(power[channel] * power[chosen])
        if audible and np.all(shared[channel, chosen] < limits):
            chosen.append(channel)
    return sorted(chosen)
