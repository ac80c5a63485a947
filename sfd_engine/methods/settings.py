"""Everything that a decoding depends on, apart from the audio and the forced labels."""

from dataclasses import dataclass, field
from pathlib import Path

from sfd_engine.basics import SfdError
from sfd_engine.methods.fragment_settings import FragmentSettings
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.models.profile import Profile

METHODS = ("learned", "tracked", "fragment", "speaker-weighted", "plain")
CUES = ("louder", "female", "male")
A_PRIORI_MODES = ("none", "pitch", "mask")


@dataclass(frozen=True)
class Settings:
    """`target` is one of `CUES` or a profile. `swapped` exchanges the target and the other talker.

    `a_priori` lets the decoder see the clean sources. `model` is a file from `sfd train`, a
    folder from `sfd train-networks`, or None for the bundled ones.
    `whisper` is the name or folder of a Whisper model that replaces the
    built-in vocabulary. `word_count` fixes the length of the transcript. `candidates` are profiles
    with their prior probabilities, among which `speaker-weighted` chooses its target.
    """

    method: str = "learned"
    target: str | Profile = "louder"
    masker: Profile | None = None
    swapped: bool = False
    a_priori: str = "none"
    model: Path | None = None
    whisper: str | None = None
    word_count: int | None = None
    candidates: tuple[tuple[Profile, float], ...] = ()
    fragment: FragmentSettings = field(default_factory=FragmentSettings)
    weighting: WeightingSettings = field(default_factory=WeightingSettings)

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("a priori mode", self.a_priori, A_PRIORI_MODES)
        if not isinstance(self.target, Profile):
            _check_choice("target", self.target, CUES)


def _check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SfdError(f"unknown {what} '{value}': use one of {', '.join(choices)}")
