from functools import cache

import pytest

from sfd_engine.corpus.reading import read_utterance
from sfd_engine.speakers import enroll


@pytest.fixture(scope="session")
def profile(utterances):
    """A function that enrols a voice from its first six utterances."""

    @cache
    def profile(name):
        return enroll([read_utterance(utterances[f"{name}-0{n}"]) for n in range(6)], name)

    return profile
