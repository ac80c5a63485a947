"""Everything that a decoding depends on, apart from the audio and the forced labels."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sfd_engine.basics import SfdError
from sfd_engine.models.profile import Profile

METHODS = ("learned", "tracked", "fragment", "speaker-weighted", "plain")
CUES = ("louder", "female", "male")
A_PRIORI_MODES = ("none", "pitch", "mask")


def control(default: Any, label: str, help: str, **limits: Any) -> Any:
    """A setting that the window and the command line offer.

    `limits` are `low`, `high`, `step` and `unit` for a number, or `choices` for a string.
    """
    return field(default=default, metadata={"label": label, "help": help, **limits})


@dataclass(frozen=True)
class Settings:
    """`target` is one of `CUES` or a profile. `swapped` exchanges the target and the other talker.

    `a_priori` lets the decoder see the clean sources. `model` is a file from `sfd train`, or None
    for the bundled one. `whisper` is the name or folder of a Whisper model that replaces the
    built-in vocabulary. `word_count` fixes the length of the transcript.
    """

    method: str = "learned"
    target: str | Profile = "louder"
    masker: Profile | None = None
    swapped: bool = False
    a_priori: str = "none"
    model: Path | None = None
    whisper: str | None = None
    word_count: int | None = None

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("a priori mode", self.a_priori, A_PRIORI_MODES)
        if not isinstance(self.target, Profile):
            _check_choice("target", self.target, CUES)


def _check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SfdError(f"unknown {what} '{value}': use one of {', '.join(choices)}")
