"""The condition under which a mixture list is run."""

from dataclasses import dataclass

from sfd_engine.basics import SfdError

CUES = ("auto", "gender", "profile", "louder", "absent")
USERS = ("worst", "guided")


@dataclass(frozen=True)
class Condition:
    """`cue` says how each row's target is named: `auto` is by gender on cross-gender rows and by
    profile on the others, and `absent` gives the profile of somebody who is not in the mixture.

    `rt60_s` puts the talkers in a simulated room, and `noise_db` adds pink noise that far below
    the speech. `alone` leaves out the masker. A simulated `user` makes `clicks` clicks.
    """

    cue: str = "auto"
    enrol_masker: bool = False
    rt60_s: float = 0.0
    noise_db: float | None = None
    alone: bool = False
    clicks: int = 0
    user: str = "worst"

    def __post_init__(self) -> None:
        if self.cue not in CUES:
            raise SfdError(f"unknown cue '{self.cue}': use one of {', '.join(CUES)}")
        if self.user not in USERS:
            raise SfdError(f"unknown user '{self.user}': use one of {', '.join(USERS)}")
        if self.rt60_s and not 0.01 <= self.rt60_s <= 10:
            raise SfdError(f"a reverberation time of {self.rt60_s} s: use 0.01 to 10")
        if not -100 <= (self.noise_db or 0) <= 100:
            raise SfdError(f"noise {self.noise_db} dB down: stay within ±100 dB")
        if self.alone and self.clicks:
            raise SfdError("a simulated user needs both talkers: drop --alone or --clicks")

    def describe(self) -> list[str]:
        """A phrase for each way in which this differs from the plain list."""
        user = "on the worst fragments" if self.user == "worst" else "on the most doubtful ones"
        phrases = {
            "masker enrolled too": self.enrol_masker,
            f"room with {self.rt60_s:g} s of reverberation": self.rt60_s,
            f"pink noise {self.noise_db or 0:g} dB down": self.noise_db is not None,
            "target alone": self.alone,
            f"{self.clicks} clicks {user}, by a user who knows the a priori mask": self.clicks,
        }
        return [phrase for phrase, applies in phrases.items() if applies]
