import numpy as np
import pytest

from sfd_engine.audio.mixing import mix
from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.reading import read_speech


@pytest.fixture(scope="session")
def speech_of(utterances):
    def speech_of(voice, numbers):
        parts = [read_speech(utterances[f"{voice}-{number:02}"]) for number in numbers]
        samples = np.concatenate([np.pad(part.samples, (0, 1500)) for part in parts])
        return Recording(samples, 8000, references=(sum((p.references[0] for p in parts), ()),))

    return speech_of


@pytest.fixture(scope="session")
def long(speech_of):
    return mix(speech_of("af_sarah", range(14)), speech_of("am_michael", range(14)), 0)
