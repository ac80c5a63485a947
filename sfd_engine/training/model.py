"""Training a whole model from corpora, as `sfd train` does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.corpus.transcripts import EITHER_ZERO
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.features.ratemap import ratemap
from sfd_engine.models.gaussians import fit_mixture
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.model import Model
from sfd_engine.search.missing_data import CELL_FLOOR
from sfd_engine.training.clips import Clip, read_clips, varied, word_counts
from sfd_engine.training.mfcc_models import train_mfcc_models
from sfd_engine.training.word_models import Example, adapt_word_models, train_word_models

MOST_WORDS = 100
_LEAST_EXAMPLES = 3
_EXAMPLES_PER_CORPUS = 600  # of each word, copies included
_ISOLATED_SHARE = 0.2  # words spoken alone are slower and clearer than those of a string
_MOST_COPIES = 10
_BACKGROUND_COMPONENTS = 128
_BACKGROUND_FRAMES = 100_000


def train_model(
    corpora: Sequence[Sequence[Utterance]],
    words: Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Train on the given words, or else on all that are spoken often enough. It is repeatable."""
    zero = "oh" if words and "oh" in words and "zero" not in words else "zero"
    corpora = [[replace(u, words=_spelled(u.words, zero)) for u in corpus] for corpus in corpora]
    spoken = Counter(word for corpus in corpora for u in corpus for word in u.words)
    vocabulary = tuple(dict.fromkeys(_spelled(words, zero))) if words else _common_words(spoken)
    if len(vocabulary) > MOST_WORDS:
        raise SfdError(
            f"{len(vocabulary)} words are too many for whole-word models: "
            f"choose at most {MOST_WORDS} with --words"
        )
    if missing := [word for word in vocabulary if word not in spoken]:
        raise SfdError(f"the corpus never says {', '.join(missing)}: leave that out of --words")
    clips = [read_clips(corpus, vocabulary, progress) for corpus in corpora]
    every_clip = [clip for corpus in clips for clip in corpus]
    usable = word_counts(every_clip)
    if missing := [word for word in vocabulary if word not in usable]:
        raise SfdError(
            f"{', '.join(missing)}: spoken only in silent files, or beside other words in "
            "utterances without word times. Add a words.ctm, or change --words"
        )
    genders, examples = _ratemap_examples(clips, len(vocabulary), progress)
    pooled = train_word_models(examples, vocabulary, progress=progress)
    by_gender: dict[str, WordModels] = {}
    for gender in sorted({"f", "m"} & set(genders)):
        progress("Adapting to each gender", len(by_gender) / 2)
        own = [example for example, its in zip(examples, genders, strict=True) if its == gender]
        by_gender[gender] = adapt_word_models(pooled, own)
    step = 1 + sum(len(example.features) for example in examples) // _BACKGROUND_FRAMES
    frames = np.concatenate([example.features[::step] for example in examples])
    background = fit_mixture(frames, _BACKGROUND_COMPONENTS)
    return Model(pooled, train_mfcc_models(every_clip, vocabulary, progress), background, by_gender)


def _spelled(words: Sequence[str], zero: str) -> tuple[str, ...]:
    return tuple(zero if word == EITHER_ZERO else word for word in words)


def _common_words(spoken: Counter[str]) -> tuple[str, ...]:
    words = sorted(word for word, count in spoken.items() if count >= _LEAST_EXAMPLES)
    if not words:
        raise SfdError(f"no word is spoken {_LEAST_EXAMPLES} times in the corpus: add recordings")
    return tuple(words)


def _ratemap_examples(
    corpora: Sequence[Sequence[Clip]], word_count: int, progress: Progress
) -> tuple[list[str | None], list[Example]]:
    """A small corpus gets more varied copies than a large one, so that none is drowned."""
    genders, examples = [], []
    for index, clips in enumerate(corpora):
        spoken = max(1, word_counts(clips).total())
        share = _ISOLATED_SHARE if spoken == len(clips) else 1
        wanted = share * _EXAMPLES_PER_CORPUS * word_count / spoken
        copies = int(min(wanted, _MOST_COPIES))
        for done, clip in enumerate(varied(clips, copies, seed=index)):
            progress("Making ratemaps", (index + done / len(clips) / (copies + 1)) / len(corpora))
            genders.append(clip.gender)
            examples.append(clip.example(_floored_ratemap))
    return genders, examples


def _floored_ratemap(signal: Array) -> Array:
    return np.maximum(ratemap(signal), CELL_FLOOR)
