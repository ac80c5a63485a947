"""`plain`: Heck and Mao's baseline, a speaker-independent recogniser on MFCCs."""

from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import voice_features
from sfd_engine.methods.frame_recogniser import FrameRecogniser
from sfd_engine.methods.method import Method, Piece, Plan
from sfd_engine.methods.result import BACKGROUND, FREE, TARGET, Choice, Layers
from sfd_engine.methods.settings import Settings
from sfd_engine.models.model import load_model
from sfd_engine.models.speech import near_speech


class Plain(Method):
    """Every frame counts in full, unless it is far from any speech or forced to the background."""

    def __init__(self, scene: Scene, settings: Settings, progress: Progress) -> None:
        model = load_model(settings.model)
        self.model_hash, self.vocabulary = model.hash, model.vocabulary
        self.fragments = np.zeros((scene.frame_count, GRID.channels), np.int32)
        self._signal, self._models, self._word_count = scene.signal, model.mfcc, settings.word_count
        self._weighting = replace(settings.weighting, mode="weight")
        progress("Finding the speech", 0.0)
        self._features = voice_features(scene.signal)
        self._speech = near_speech(self._features)
        self._weights = np.ones(scene.frame_count, np.float32)
        self._score: Array | None = None
        self._choice = Choice("every voice as one, since this method takes no target")

    def plan(self, forced: Array) -> Plan:
        weights = self._weights * self._speech
        notes: tuple[str, ...] = ()
        if forced.any():
            touched = np.flatnonzero(forced.any(axis=1))
            votes = forced[touched].sum(axis=1) / GRID.channels
            weights[touched[votes > 0.5]], weights[touched[votes < -0.5]] = 1, 0
            if (np.abs(votes) <= 0.5).any():
                notes = ("this method weighs whole frames, so only forced time ranges move words",)
        layers = Layers(
            speaker_score=self._score, frame_weights=None if self._score is None else weights
        )
        return Plan((weights, self._speech, forced), self._choice, layers, notes=notes)

    def decode_piece(self, frames: slice, cues: tuple[Array, ...]) -> Piece:
        weights, speech, forced = cues
        signal = self._signal[frames.start * GRID.hop : frames.stop * GRID.hop]
        recogniser = FrameRecogniser(signal, self._features[frames], self._models)
        words = recogniser.words(weights, self._weighting, self._word_count)
        own = np.where(forced == FREE, weights[:, None], forced == TARGET)
        other = np.where(forced == FREE, speech[:, None] - weights[:, None], forced == BACKGROUND)
        return Piece((words,), own, np.maximum(other, 0))
