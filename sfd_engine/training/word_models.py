"""Viterbi training and MAP adaptation of whole-word HMMs, over any features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.models.gaussians import Gaussians, fit_mixture, reestimate, split, variance_floor
from sfd_engine.models.hmm import WordModels
from sfd_engine.search.viterbi import search
from sfd_engine.search.word_loop import SILENCE, WordLoop

_PASSES_PER_SIZE = 2
_EM_STEPS_PER_PASS = 2
_PRIOR_FRAMES = 2.0  # keeps a component with few frames from collapsing onto them


@dataclass(frozen=True, eq=False)
class Example:
    """Frames × features, the words spoken, and a rough first and last-plus-one frame of each."""

    features: Array
    words: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]


def train_word_models(
    examples: Sequence[Example],
    vocabulary: Sequence[str],
    states: int | Sequence[int] = 16,
    components: int = 7,
    progress: Progress = no_progress,
    floor_share: float = 0.02,
) -> WordModels:
    """Start from evenly divided words, then realign and re-estimate while the mixtures grow.

    `states` is one count for all the words, or a count for each.
    """
    words = tuple(vocabulary)
    counts = tuple(np.broadcast_to(states, len(words)).tolist())
    loop = WordLoop(words, counts, np.full(sum(counts) + 1, 0.5))
    examples = _long_enough(examples, loop)
    if missing := sorted(set(words).difference(*(example.words for example in examples))):
        raise SfdError(
            f"no usable example of {', '.join(missing)}: add recordings that last at least "
            f"{max(counts)} frames for each word, or leave these words out of the vocabulary"
        )
    features = np.concatenate([example.features for example in examples])
    floor = variance_floor(features, floor_share)
    alignments = [_even_alignment(example, loop) for example in examples]
    frames = _frames_by_state(alignments, loop)
    # A state that the rough spans leave empty, as silence may be, starts from all the frames.
    mixtures = [fit_mixture(features[own] if len(own) else features, 1, floor) for own in frames]
    sizes = sorted({min(1 << power, components) for power in range(components.bit_length() + 1)})
    schedule = [size for size in [*sizes, components] for _ in range(_PASSES_PER_SIZE)]
    for index, size in enumerate(schedule):
        progress("Training word models", index / len(schedule))
        models = WordModels(loop, Gaussians.stack(mixtures))
        alignments = [align(models, example.features, example.words) for example in examples]
        loop = replace(loop, stay=_stay_probabilities(alignments, loop))
        for state, own in enumerate(_frames_by_state(alignments, loop)):
            mixture, seen = split(mixtures[state], size), features[own]
            for _ in range(_EM_STEPS_PER_PASS):
                mixture = reestimate(mixture, seen, floor, _PRIOR_FRAMES)
            mixtures[state] = mixture
    return WordModels(loop, Gaussians.stack(mixtures))


def adapt_word_models(
    models: WordModels, examples: Sequence[Example], relevance: float = 20.0
) -> WordModels:
    """MAP-adapt every state to some examples. A word without examples stays as it is."""
    examples = _long_enough(examples, models.loop)
    if not examples:
        return models
    features = np.concatenate([example.features for example in examples])
    floor = models.gaussians.variances.min(axis=(0, 1))
    alignments = [align(models, example.features, example.words) for example in examples]
    mixtures = [
        reestimate(models.gaussians[state], features[own], floor, relevance)
        for state, own in enumerate(_frames_by_state(alignments, models.loop))
    ]
    return WordModels(models.loop, Gaussians.stack(mixtures))


def align(models: WordModels, features: Array, words: Sequence[str]) -> Array:
    """The state of each frame on the best path through known words, with optional silences."""
    used = np.concatenate([models.loop.states(label) for label in sorted({*words, SILENCE})])
    scores = np.zeros((len(features), models.loop.state_count), np.float32)
    scores[:, used] = models.gaussians[used].log_likelihood(features)
    return search(scores, models.loop, transcript=words).states


def _long_enough(examples: Sequence[Example], loop: WordLoop) -> list[Example]:
    counts = dict(zip(loop.words, loop.state_counts, strict=True))
    return [e for e in examples if len(e.features) >= sum(counts[word] for word in e.words)]


def _even_alignment(example: Example, loop: WordLoop) -> Array:
    alignment = np.full(len(example.features), loop.silence_state)
    for word, (start, stop) in zip(example.words, example.spans, strict=True):
        states, frames = loop.states(word), alignment[start:stop]
        frames[:] = states[np.arange(len(frames)) * len(states) // max(1, len(frames))]
    return alignment


def _frames_by_state(alignments: Sequence[Array], loop: WordLoop) -> list[Array]:
    states = np.concatenate(alignments)
    counts = np.bincount(states, minlength=loop.state_count)
    return np.split(np.argsort(states, kind="stable"), np.cumsum(counts)[:-1])


def _stay_probabilities(alignments: Sequence[Array], loop: WordLoop) -> Array:
    repeats = np.concatenate([states[1:][states[1:] == states[:-1]] for states in alignments])
    stays = np.bincount(repeats, minlength=loop.state_count)
    visits = np.bincount(np.concatenate(alignments), minlength=loop.state_count)
    return (stays + 1) / (visits + 2)
