"""Training material: stretches of a corpus that hold only known words, and varied copies."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import soxr

from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene, level_gain
from sfd_engine.training.word_models import Example

_MARGIN_S = 0.15
_SPEECH_RANGE_DB = 25.0
_SPEED_RANGE = 0.12
_TILT_RANGE = 0.45
_GAIN_RANGE_DB = (-9.0, 2.0)  # a talker in a mixture is below the level of the whole
_NOISE_RANGE_DB = (-65.0, -30.0)


@dataclass(frozen=True, eq=False)
class Clip:
    """Speech at the grid's rate and the scene's level, with rough times for its words."""

    signal: Array
    words: tuple[str, ...]
    times_s: tuple[tuple[float, float], ...]
    speaker: str
    gender: str | None

    def example(self, features: Callable[[Array], Array]) -> Example:
        spans = tuple((GRID.frames(start), GRID.frames(end)) for start, end in self.times_s)
        return Example(features(self.signal), self.words, spans)


def read_clips(
    utterances: Sequence[Utterance], vocabulary: Sequence[str], progress: Progress = no_progress
) -> list[Clip]:
    """Every run of known words. An utterance without word times must hold no other words."""
    known = set(vocabulary)
    clips: list[Clip] = []
    for index, utterance in enumerate(utterances):
        progress("Reading the corpus", index / len(utterances))
        is_known = [word in known for word in utterance.words]
        if any(is_known) and (utterance.times_s or all(is_known)):
            scene = Scene(read_utterance(utterance))
            if scene.gain:
                clips.extend(_known_runs(utterance, scene.signal, is_known))
    return clips


def varied(clips: Sequence[Clip], copies: int, seed: int = 0) -> Iterator[Clip]:
    """Each clip, then its copies with another speed, spectral tilt, noise floor and level."""
    rng = np.random.default_rng(seed)
    for clip in clips:
        yield clip
        for _ in range(copies):
            yield _perturbed(clip, rng)


def word_counts(clips: Iterable[Clip]) -> Counter[str]:
    return Counter(word for clip in clips for word in clip.words)


def _known_runs(utterance: Utterance, signal: Array, is_known: list[bool]) -> Iterator[Clip]:
    times_s = utterance.times_s or _even_times(signal, len(utterance.words))
    for known, group in groupby(range(len(is_known)), is_known.__getitem__):
        run = list(group)
        first, stop = run[0], run[-1] + 1
        start_s = max(times_s[first][0] - _MARGIN_S, times_s[first - 1][1] if first else 0.0)
        end_s = min([times_s[stop - 1][1] + _MARGIN_S, *(t[0] for t in times_s[stop : stop + 1])])
        part = signal[GRID.samples(start_s) : GRID.samples(end_s)]
        if known and len(part):
            yield Clip(
                part.copy(),
                utterance.words[first:stop],
                tuple((start - start_s, end - start_s) for start, end in times_s[first:stop]),
                utterance.speaker,
                utterance.gender,
            )


def _even_times(signal: Array, count: int) -> tuple[tuple[float, float], ...]:
    """Share the loud frames equally among the words."""
    power = np.add.reduceat(np.square(signal), np.arange(0, len(signal), GRID.hop))
    threshold = max(power.max() * 10 ** (-_SPEECH_RANGE_DB / 10), 4 * np.percentile(power, 10))
    loud = np.flatnonzero(power >= min(threshold, power.max() / 4))
    edges = np.arange(count + 1) * len(loud) / count
    return tuple(
        (GRID.seconds(loud[int(start)]), GRID.seconds(loud[int(np.ceil(stop)) - 1] + 1))
        for start, stop in pairwise(edges)
    )


def _perturbed(clip: Clip, rng: np.random.Generator) -> Clip:
    speed = 1 + rng.uniform(-_SPEED_RANGE, _SPEED_RANGE)
    signal = soxr.resample(clip.signal, GRID.rate_hz * speed, GRID.rate_hz)
    signal[1:] -= rng.uniform(-_TILT_RANGE, _TILT_RANGE) * signal[:-1]
    if before := level_gain(clip.signal):
        signal *= level_gain(signal) / before
    signal += 10 ** (rng.uniform(*_NOISE_RANGE_DB) / 20) * rng.standard_normal(len(signal))
    signal *= 10 ** (rng.uniform(*_GAIN_RANGE_DB) / 20)
    times_s = tuple((start / speed, end / speed) for start, end in clip.times_s)
    return replace(clip, signal=signal, times_s=times_s)
