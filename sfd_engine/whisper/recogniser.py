"""Whisper on up to 30 seconds of audio."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from sfd_engine.basics import Array, SfdError
from sfd_engine.features.scene import speech_rms
from sfd_engine.methods.result import Word

_RATE_HZ = 16000
_SPEECH_RMS = 0.08
_BEAMS = 3
_TOKENS_PER_S, _SPARE_TOKENS, _MOST_TOKENS = 10, 12, 448
_SURE_OF_LANGUAGE, _ODDS_AGAINST_ENGLISH = 0.5, 20.0
_NO_SPEECH, _POOR_LOG_PROBABILITY = 0.6, -1.0  # Whisper's own test for silence
_CONTINUES = re.compile(r"(?!-\d)[^\w\s]")  # the groups of a telephone number keep their own times


class Recogniser:
    def __init__(self, folder: Path) -> None:
        from faster_whisper import WhisperModel

        threads = int(os.environ.get("OMP_NUM_THREADS") or min(8, os.cpu_count() or 1))
        try:
            self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:  # tokenizers raises nothing narrower
            raise SfdError(
                f"{folder} is damaged or is not a Whisper model ({error}): "
                "delete it and fetch it again, or choose another"
            ) from error

    def words(self, samples: Array, rate_hz: int) -> list[Word]:
        """What is said, with times from the attention alignment and the tokens' probabilities."""
        from faster_whisper.audio import pad_or_trim

        audio = soxr.resample(samples, rate_hz, _RATE_HZ)
        level = speech_rms(audio)
        if not level:
            return []
        model, duration_s = self._model, len(audio) / _RATE_HZ
        features = model.feature_extractor(audio * np.float32(_SPEECH_RMS / level))
        encoded = model.encode(pad_or_trim(features))
        tokenizer = self._tokenizer(encoded)
        tokens = self._generate(encoded, tokenizer, duration_s)
        if not tokens:
            return []
        aligned = model.find_alignment(tokenizer, [tokens], encoded, features.shape[1] - 1)[0]
        return _joined(aligned)

    def _tokenizer(self, encoded: Any) -> Any:
        """For English, unless Whisper is sure of another language: masking misleads it easily."""
        from faster_whisper.tokenizer import Tokenizer

        network, language = self._model.model, "en"
        if network.is_multilingual:
            chances = dict(network.detect_language(encoded)[0])
            best = max(chances, key=chances.__getitem__)
            if chances[best] > max(_SURE_OF_LANGUAGE, _ODDS_AGAINST_ENGLISH * chances["<|en|>"]):
                language = best[2:-2]
        return Tokenizer(self._model.hf_tokenizer, network.is_multilingual, "transcribe", language)

    def _generate(self, encoded: Any, tokenizer: Any, duration_s: float) -> list[int]:
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        most = _SPARE_TOKENS + round(_TOKENS_PER_S * duration_s)

        def attempt(**options: Any) -> Any:
            return self._model.model.generate(
                encoded,
                [prompt],
                beam_size=_BEAMS,
                max_length=min(_MOST_TOKENS, 2 * most),  # it generates half of this
                return_scores=True,
                return_no_speech_prob=True,
                **options,
            )[0]

        found = attempt()
        if len(found.sequences_ids[0]) >= min(most, _MOST_TOKENS // 2):  # caught in a loop
            found = attempt(repetition_penalty=1.3, no_repeat_ngram_size=4)
        if found.no_speech_prob > _NO_SPEECH and found.scores[0] < _POOR_LOG_PROBABILITY:
            return []
        return [token for token in found.sequences_ids[0] if token < tokenizer.eot]


def _joined(pieces: list[dict[str, Any]]) -> list[Word]:
    """Whisper starts a piece at each mark of punctuation, even inside `3.5` or `well-known`."""
    words: list[Word] = []
    for piece in pieces:
        text, end_s = piece["word"], float(piece["end"])
        spoken = any(map(str.isalnum, text))
        if words and _CONTINUES.match(text):
            last = words[-1]
            words[-1] = replace(last, word=last.word + text, end_s=end_s if spoken else last.end_s)
        elif spoken:
            text = text.strip() if text.startswith(" ") else text.lstrip("-")
            words.append(Word(text, float(piece["start"]), end_s, float(piece["probability"])))
    return words


@lru_cache(maxsize=1)
def load_recogniser(folder: Path) -> Recogniser:
    return Recogniser(folder)
