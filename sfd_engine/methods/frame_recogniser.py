"""The MFCC recogniser, on frames that may be weighted, removed or cut from the waveform."""

from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.mfcc import mfcc
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.methods.result import Word
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.methods.words import timeline
from sfd_engine.models.hmm import WordModels
from sfd_engine.search.confidence import confidences
from sfd_engine.search.viterbi import Segment, search
from sfd_engine.search.weighting import quieter_than, weighted_scores

_CONFIDENCE_SCALE = 0.05
_LEAST_WEIGHT = 0.05
_LEAST_CONTEXT_WEIGHT = 0.27
_SURE_WEIGHT = 0.85
_CONTEXT_FRAMES = 40
_LOUD_DB = -15.0
_VOICED, _LEAST_VOICED_FRAMES = 0.2, 3


class FrameRecogniser:
    """One stretch of a scene's signal, which may be decoded under many weightings."""

    def __init__(self, signal: Array, voice: VoiceFeatures, models: WordModels) -> None:
        self._signal, self._models = signal, models
        self._loud = voice.level_db > _LOUD_DB
        strength = voice.pitch[:, 1]
        # In noise or in a whisper nothing is strongly periodic, and less is asked.
        self._voiced = strength > min(_VOICED, 0.4 * np.percentile(strength, 95))
        features = mfcc(signal)
        self._scores = models.gaussians.log_likelihood(features)
        self._quieter = quieter_than(models.gaussians, features[:, 0])

    def words(
        self, weights: Array, settings: WeightingSettings, word_count: int | None = None
    ) -> tuple[Word, ...]:
        """The best words, timed on the signal's own clock whatever frames were taken out."""
        scores, frames = self._search_input(weights, settings)
        loop = self._models.loop
        if weights.max(initial=0) < _LEAST_WEIGHT:
            return ()
        if word_count and len(frames) < word_count * min(loop.state_counts) <= len(weights):
            word_count = None  # the recording could hold them, but what is left of it cannot
        # Equation 3, under a grammar in which all words are equally likely.
        penalty = settings.word_penalty + settings.grammar_scale * np.log(len(loop.words))
        path = search(scores, loop, word_penalty=penalty, word_count=word_count)
        sureness = confidences(scores, loop, path, _CONFIDENCE_SCALE, penalty)
        segments = tuple(
            Segment(own.label, int(frames[own.start]), int(frames[own.stop - 1]) + 1)
            for own in path.segments
        )
        words = timeline(replace(path, segments=segments), sureness)
        return tuple(
            word
            for word, own in zip(words, segments, strict=True)
            if word_count or (self._is_spoken(own) and self._is_targets(own, weights))
        )

    def _is_spoken(self, word: Segment) -> bool:
        """A breath fits `six` better than silence, but it has no vowel."""
        return bool(self._voiced[word.start : word.stop].sum() >= _LEAST_VOICED_FRAMES)

    def _is_targets(self, word: Segment, weights: Array) -> bool:
        """Small weights add up to a word where the other talker speaks alone for a while."""
        own = weights[word.start : word.stop]
        around = slice(max(0, word.start - _CONTEXT_FRAMES), word.stop + _CONTEXT_FRAMES)
        context = np.average(weights[around], weights=self._loud[around] + 1e-3)
        likely = context > _LEAST_CONTEXT_WEIGHT and own.max() >= _LEAST_WEIGHT
        return bool(likely or own.mean() > _SURE_WEIGHT)

    def _search_input(self, weights: Array, settings: WeightingSettings) -> tuple[Array, Array]:
        """State scores, and the frame that each of their rows came from."""
        if settings.mode == "weight":
            discounted = np.float32(settings.level_bound) * self._quieter
            return weighted_scores(self._scores, weights, discounted), np.arange(len(weights))
        kept = weights > 0.5
        if settings.mode == "remove":
            return self._scores[kept], np.flatnonzero(kept)
        spliced = self._signal[np.repeat(kept, GRID.hop)[: len(self._signal)]]
        return self._models.gaussians.log_likelihood(mfcc(spliced)), np.flatnonzero(kept)
