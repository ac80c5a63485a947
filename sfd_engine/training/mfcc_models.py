"""The speaker-independent MFCC recogniser of `plain` and `speaker-weighted`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sfd_engine.basics import Progress, no_progress
from sfd_engine.features.mfcc import mfcc
from sfd_engine.models.hmm import WordModels
from sfd_engine.training.clips import Clip, varied, word_counts
from sfd_engine.training.word_models import train_word_models

_WORDS_WANTED = 600  # of each word
_WORDS_PER_SPEAKER = 200
_MOST_COPIES = 9
_INTERFERED_SHARE = 0.35
_INTERFERENCE_DB = (-22.0, -8.0)
_FRAMES_PER_STATE = 2.0  # in a quick rendering of the word
_STATES = (7, 20)
_EXAMPLES_PER_COMPONENT = 60
_COMPONENTS = (2, 16)
_FLOOR_SHARE = 0.2


def train_mfcc_models(
    clips: Sequence[Clip], vocabulary: Sequence[str], progress: Progress = no_progress
) -> WordModels:
    """Word HMMs on MFCCs. A third of the material has a second talker in the background."""
    rng = np.random.default_rng(0)
    examples = [
        (_interfered(clip, clips, rng) if rng.random() < _INTERFERED_SHARE else clip).example(mfcc)
        for clip in _with_copies(clips, len(vocabulary))
    ]
    frames = defaultdict(list)
    for example in examples:
        for word, (start, stop) in zip(example.words, example.spans, strict=True):
            frames[word].append(stop - start)
    # A path spends a frame in every state, so too many states would delete quick words.
    quick = np.array([np.percentile(frames[word] or [0], 25) for word in vocabulary])
    states = np.clip(np.rint(quick / _FRAMES_PER_STATE), *_STATES).astype(int).tolist()
    per_word = np.mean([len(frames[word]) for word in vocabulary])
    components = int(np.clip(per_word / _EXAMPLES_PER_COMPONENT, *_COMPONENTS))
    return train_word_models(examples, vocabulary, states, components, progress, _FLOOR_SHARE)


def _with_copies(clips: Sequence[Clip], vocabulary_size: int) -> Iterator[Clip]:
    """Varied copies fill out a small corpus, and make speakers of connected words count alike."""
    by_speaker = defaultdict(list)
    for clip in clips:
        by_speaker[clip.speaker].append(clip)
    for_all = _WORDS_WANTED * vocabulary_size // max(1, word_counts(clips).total())
    for seed, own in enumerate(by_speaker.values()):
        said = word_counts(own).total()
        for_speaker = _WORDS_PER_SPEAKER // said - 1 if said > len(own) else 0
        yield from varied(own, min(max(for_all, for_speaker), _MOST_COPIES), seed)


def _interfered(clip: Clip, clips: Sequence[Clip], rng: np.random.Generator) -> Clip:
    others = np.concatenate([clips[index].signal for index in rng.integers(len(clips), size=8)])
    gain = np.float32(10 ** (rng.uniform(*_INTERFERENCE_DB) / 20))
    return replace(clip, signal=clip.signal + gain * np.resize(others, len(clip.signal)))
