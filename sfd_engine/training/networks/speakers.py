"""Training speech held in memory, and new utterances strung together from it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sfd_engine.audio.mixing import speech_span_s
from sfd_engine.basics import Array
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import level_gain, to_grid_rate
from sfd_engine.features.spectrum import PITCH_COMBS, PITCHES_HZ, spectrum
from sfd_engine.models.classes import DIGITS

OTHER = -1  # a word outside the vocabulary
AMBIGUOUS = -2  # one that the acoustic network is not taught either way
SOUND_LIKE_DIGITS = {"o", "to", "too", "for", "won", "ate"}
_FADE = np.linspace(0, 1, 32, dtype=np.float32)

#: A word's index in `DIGITS` (or one of the above), its first sample, and the one after its last.
Token = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Clip:
    signal: Array
    tokens: tuple[Token, ...]


@dataclass(frozen=True, eq=False)
class Speaker:
    name: str
    gender: str | None
    clips: tuple[Clip, ...]
    words_only: bool = False  # teaches the acoustic network alone

    @cached_property
    def digit_places(self) -> list[tuple[Clip, int]]:
        return [(c, i) for c in self.clips for i, token in enumerate(c.tokens) if token[0] >= 0]

    @cached_property
    def pitch_hz(self) -> float:
        """The median over the loudest frames, which is exact enough to pair like voices."""
        bins = spectrum(np.concatenate([clip.signal for clip in self.clips[:20]]))
        loud = bins[bins.sum(1) >= np.quantile(bins.sum(1), 0.8)]
        return float(np.median(PITCHES_HZ[(loud @ PITCH_COMBS).argmax(1)]))

    @cached_property
    def samples(self) -> int:
        return sum(stop - start for clip in self.clips for _, start, stop in clip.tokens)


def _label(word: str) -> int:
    if word in DIGITS:
        return DIGITS.index(word)
    return AMBIGUOUS if word in SOUND_LIKE_DIGITS else OTHER


def _clip(utterance: Utterance) -> Clip:
    recording = read_utterance(utterance)
    signal = to_grid_rate(recording.samples, recording.rate_hz)
    signal *= level_gain(signal)
    labels = [_label(word) for word in utterance.words]
    times_s = utterance.times_s
    if not times_s:
        times_s = (speech_span_s(recording),)
        if len(labels) != 1:
            labels = [OTHER if set(labels) == {OTHER} else AMBIGUOUS]
    edges = [(GRID.samples(a), min(GRID.samples(b), len(signal))) for a, b in times_s]
    return Clip(signal, tuple((k, *edge) for k, edge in zip(labels, edges, strict=True)))


def load_speakers(utterances: Sequence[Utterance], words_only: bool = False) -> list[Speaker]:
    clips = defaultdict(list)
    for utterance in utterances:
        clip = _clip(utterance)
        if all(stop - start > 2 * len(_FADE) for _, start, stop in clip.tokens):
            clips[utterance.speaker, utterance.gender].append(clip)
    return [
        Speaker(name, gender, tuple(found), words_only) for (name, gender), found in clips.items()
    ]


def backwards(clip: Clip) -> Clip:
    """Speech outside the vocabulary, even from a speaker who only ever says digits."""
    end = len(clip.signal)
    tokens = tuple((OTHER, end - stop, end - start) for _, start, stop in reversed(clip.tokens))
    return Clip(clip.signal[::-1].copy(), tokens)


def _run(rng: np.random.Generator, speaker: Speaker, digits_only: bool) -> tuple[Clip, int, int]:
    """Some consecutive words. Runs of digits are short, so that their order cannot be learned."""
    if digits_only:
        clip, first = speaker.digit_places[rng.integers(len(speaker.digit_places))]
        stop, most = first + 1, min(len(clip.tokens), first + int(rng.integers(1, 5)))
        while stop < most and clip.tokens[stop][0] >= 0:
            stop += 1
        return clip, first, stop
    clip = speaker.clips[rng.integers(len(speaker.clips))]
    first = int(rng.integers(len(clip.tokens))) if rng.random() < 0.5 else 0
    return clip, first, len(clip.tokens)


def speak(rng: np.random.Generator, speaker: Speaker, samples: int) -> Clip:
    """A new utterance of at least this length, unless the speaker has too little to say."""
    digits_only = bool(speaker.digit_places) and rng.random() < 0.6
    pause_chance = rng.choice([0.05, 0.2, 0.6], p=[0.5, 0.35, 0.15])
    parts: list[Array] = []
    tokens: list[Token] = []
    length = 0
    while length < min(samples, 2 * speaker.samples):
        clip, first, stop = _run(rng, speaker, digits_only)
        start, end = clip.tokens[first][1], clip.tokens[stop - 1][2]
        if rng.random() < pause_chance:  # the recording's own silence, where it has some
            start = start if first else max(0, start - int(rng.integers(2400)))
            end += int(rng.integers(2400)) if stop == len(clip.tokens) else 0
        part = clip.signal[start:end] * np.float32(10 ** (rng.normal(0, 1.5) / 20))
        part[: len(_FADE)] *= _FADE
        part[-len(_FADE) :] *= _FADE[::-1]
        tokens += [
            (k, a - start + length, b - start + length) for k, a, b in clip.tokens[first:stop]
        ]
        pause = int(rng.exponential(2000)) if rng.random() < pause_chance else 0
        parts += [part, np.zeros(pause, np.float32)]
        length += len(part) + pause
    return Clip(np.concatenate(parts), tuple(tokens))
