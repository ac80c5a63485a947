"""Training mixtures, made on the fly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sfd_engine.audio.room import coloured_noise, in_room, room_response
from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import cell_energy, ratemap
from sfd_engine.features.scene import level_gain
from sfd_engine.features.spectrum import spectrum
from sfd_engine.models.classes import SILENCE_CLASS, STATES_PER_WORD, UNKNOWN_CLASS
from sfd_engine.training.networks import effects
from sfd_engine.training.networks.speakers import AMBIGUOUS, OTHER, Speaker, backwards, speak

IGNORE = -100  # torch's label for "no label"
_PITCHES = (0.8, 0.9, 1.0, 1.11, 1.24)
_FORMANTS = (0.93, 1.0, 1.075)
_VOICES_PER_SPEAKER = len(_PITCHES) * len(_FORMANTS)
_VARIANT_CHANCES = np.outer([0.12, 0.22, 0.32, 0.22, 0.12], [0.3, 0.4, 0.3]).ravel()
_ENOUGH_FOR_A_VOICE = GRID.samples(10)
_FLOOR_ENERGY = 10 ** (-56 / 10)  # cells far below the speech are nobody's
_LIKE_PITCH = 0.06
_DELAY = 40  # samples by which the ratemap lags the signal


@dataclass(frozen=True, eq=False)
class _Talker:
    signal: Array
    states: Array
    voice: int = IGNORE
    female: int = IGNORE


def _decibels(db: float) -> np.float32:
    return np.float32(10 ** (db / 20))


def _variants(rng: np.random.Generator, pair: list[Speaker]) -> list[int]:
    """Which of its voices each speaker uses: seldom so that the two are easier to tell apart."""
    first, second = rng.choice(_VOICES_PER_SPEAKER, 2, p=_VARIANT_CHANCES).tolist()
    draw = rng.random()
    if draw < 0.45:
        pitch_step, formant_step = divmod(first, len(_FORMANTS))
        wanted = _PITCHES[pitch_step] * pair[0].pitch_hz / pair[1].pitch_hz
        nearest = int(np.abs(np.log(_PITCHES) - np.log(wanted)).argmin())
        return [first, nearest * len(_FORMANTS) + formant_step]
    return [first, first if draw < 0.87 else second]


class Mixer:
    """Draws mixtures of no, one or two talkers from corpora, each with a share of the draws."""

    def __init__(
        self, corpora: Sequence[list[Speaker]], shares: Sequence[float], noises: Sequence[Array]
    ) -> None:
        self.speakers = [speaker for corpus in corpora for speaker in corpus]
        self.noises = list(noises)
        self._corpus = np.repeat(np.arange(len(corpora)), [len(corpus) for corpus in corpora])
        self._gender = np.array([speaker.gender or "" for speaker in self.speakers])
        self._log_pitch = np.log([speaker.pitch_hz for speaker in self.speakers])
        # The rarer gender of a corpus is drawn more often than its numbers alone would give.
        alike = (self._corpus[:, None] == self._corpus) & (self._gender[:, None] == self._gender)
        weights = alike.sum(1) ** -0.5
        weights *= (np.asarray(shares) / np.bincount(self._corpus, weights))[self._corpus]
        self._weights = weights
        known = [
            s.name for s in self.speakers if s.samples > _ENOUGH_FOR_A_VOICE and not s.words_only
        ]
        self.voice_numbers = {name: number for number, name in enumerate(known)}
        self.voice_count = max(1, len(known)) * _VOICES_PER_SPEAKER

    def _draw(self, rng: np.random.Generator, first: int | None = None) -> int:
        weights = self._weights.copy()
        if first is not None:
            weights[first] *= 1e-9
            if rng.random() < 0.6:
                weights[self._gender != self._gender[first]] *= 1e-6
            if rng.random() < 0.65:
                weights[self._corpus != self._corpus[first]] *= 1e-3
            if rng.random() < 0.45:
                weights *= np.exp(-np.abs(self._log_pitch - self._log_pitch[first]) / _LIKE_PITCH)
        return int(rng.choice(len(weights), p=weights / weights.sum()))

    def pair(self, rng: np.random.Generator) -> list[Speaker]:
        """Two speakers, more often than not of one gender and corpus, and often of one pitch."""
        first = self._draw(rng)
        return [self.speakers[first], self.speakers[self._draw(rng, first)]]

    def _talker(
        self,
        rng: np.random.Generator,
        speaker: Speaker,
        samples: int,
        variant: int,
        equaliser: Array,
    ) -> _Talker:
        pitch_step, formant_step = divmod(variant, len(_FORMANTS))
        pitch = _PITCHES[pitch_step] * rng.uniform(0.955, 1.045)
        formants = _FORMANTS[formant_step] * _PITCHES[pitch_step] ** 0.4 * rng.uniform(0.98, 1.02)
        start = int(rng.integers(samples * 3 // 5 if rng.random() < 0.2 else 1200))
        start *= rng.random() < 0.7
        wanted = (samples - start) * (rng.uniform(0.3, 1) if rng.random() < 0.2 else 1)
        clip = speak(rng, speaker, int(wanted * pitch))
        if rng.random() < 0.04:
            clip = backwards(clip)
        tokens = [(k, start + a / pitch, start + b / pitch) for k, a, b in clip.tokens]
        whole = [token for token in tokens if token[2] <= samples]
        stop = samples
        if whole and len(whole) < len(tokens) and rng.random() < 0.5:
            tokens, stop = whole, int(whole[-1][2])
        speech = clip.signal[: int((stop - start) * pitch)]
        speech = effects.change_voice(speech, pitch, formants, equaliser)[: stop - start]
        signal = np.zeros(samples, np.float32)
        signal[start : start + len(speech)] = speech
        states = np.full(samples // GRID.hop, SILENCE_CLASS)
        for label, a, b in tokens:
            frames = np.arange(round((a + _DELAY) / GRID.hop), round((b + _DELAY) / GRID.hop))
            values = label * STATES_PER_WORD + np.arange(len(frames)) * STATES_PER_WORD // len(
                frames
            )
            if label == OTHER:
                values[:] = UNKNOWN_CLASS
            elif label == AMBIGUOUS or b > samples + 800:
                values[:] = IGNORE
            states[frames[frames < len(states)]] = values[frames < len(states)]
        voice = female = IGNORE
        if speaker.name in self.voice_numbers:
            voice = self.voice_numbers[speaker.name] * _VOICES_PER_SPEAKER + variant
        if speaker.gender and 0.85 < pitch < 1.17:
            female = int(speaker.gender == "f")
        return _Talker(signal * level_gain(signal), states, voice, female)

    def _noise(self, rng: np.random.Generator, samples: int) -> Array:
        if self.noises and rng.random() < 0.45:
            sound = self.noises[rng.integers(len(self.noises))]
            sound = np.resize(np.roll(sound, rng.integers(len(sound))), 2 * samples)
            speed = rng.uniform(0.7, 1.4)
            sound = sound[: int(samples * speed) + 8]
            equaliser = effects.random_equaliser(rng, 6)
            noise = effects.change_voice(sound, speed, speed, equaliser)[:samples]
            return noise * level_gain(noise)
        noise = coloured_noise(rng, samples, rng.uniform(-0.3, 2))
        if rng.random() < 0.1:  # mains hum, or any other steady tone
            hz = rng.choice([50, 60, 100, 120, rng.uniform(100, 2000)])
            tone = np.sin(np.arange(samples, dtype=np.float32) * np.float32(hz / 8000 * 2 * np.pi))
            noise = noise * _decibels(rng.uniform(-40, 0)) + tone
        return noise

    def example(self, rng: np.random.Generator, frames: int) -> dict[str, Array]:
        """One mixture's features, each cell's true shares, and each talker's labels."""
        samples = frames * GRID.hop
        count = rng.choice(3, p=[0.02, 0.09, 0.89])
        pair = self.pair(rng)
        chosen = pair[:count]
        channel = effects.random_equaliser(rng, rng.choice([1.0, 3.5]))
        spread_db = rng.choice([0.7, 1.5, 3.0])
        variants = _variants(rng, pair)
        talkers = [
            self._talker(
                rng, speaker, samples, variant, channel * effects.random_equaliser(rng, spread_db)
            )
            for speaker, variant in zip(chosen, variants, strict=False)
        ]
        nobody = _Talker(np.zeros(samples, np.float32), np.full(frames, SILENCE_CLASS))
        talkers += [nobody] * (2 - count)
        parts = np.array([talkers[0].signal, talkers[1].signal, nobody.signal])
        parts[1] *= _decibels(
            -(abs(rng.normal(0, 3)) if rng.random() < 0.68 else rng.uniform(0, 20))
        )
        if rng.random() < 0.18:
            rt60_s, direct_db = rng.uniform(0.12, 0.55), rng.uniform(-3, 10)
            for part in parts[:count]:
                part[:] = in_room(part, room_response(rng, rt60_s, direct_db))
        if not count or rng.random() < 0.35:
            parts[2] = self._noise(rng, samples) * _decibels(-rng.triangular(4, 14, 45))
        if rng.random() < 0.07:
            parts = effects.telephone(parts)
        mixture = parts.sum(0)
        gain = level_gain(mixture) * _decibels(rng.normal(0, 2))
        mixture, parts = mixture * gain, parts * gain
        if rng.random() < 0.05:
            mixture = effects.lossy(rng, mixture)
        energy = np.zeros((3, frames, GRID.channels), np.float32)
        for i in np.flatnonzero(parts.any(axis=1)):
            energy[i] = cell_energy(ratemap(parts[i]))
        for own, talker in zip(energy, talkers, strict=False):
            # Away from its words, a source holds only the noise of the room it was recorded in.
            near = np.convolve(talker.states != SILENCE_CLASS, np.ones(36))[8 : frames + 8] > 0
            energy[2, ~near] += own[~near]
            own[~near] = 0
        energy[2] += _FLOOR_ENERGY
        return {
            "ratemap": ratemap(mixture),
            "spectrum": spectrum(mixture),
            "shares": energy / energy.sum(0),
            "separable": np.array(not any(speaker.words_only for speaker in chosen)),
            "states": np.array([talker.states for talker in talkers]),
            "voices": np.array([talker.voice for talker in talkers]),
            "female": np.array([talker.female for talker in talkers]),
        }

    def batch(self, rng: np.random.Generator, total_frames: int) -> dict[str, Array]:
        """Mixtures of one random length, with about this many frames between them."""
        frames = int(rng.choice([200, 240, 300, 400, 600], p=[0.3, 0.3, 0.22, 0.12, 0.06]))
        examples = [self.example(rng, frames) for _ in range(max(1, total_frames // frames))]
        return {key: np.stack([example[key] for example in examples]) for key in examples[0]}
