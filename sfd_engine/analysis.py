"""An analysis: a recording, all that the user chose for it, and its result."""

from dataclasses import dataclass, field, replace
from typing import Any

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.corrections import Typed, with_typed
from sfd_engine.methods.result import Result
from sfd_engine.methods.settings import Settings


@dataclass(frozen=True, eq=False)
class Analysis:
    """`result` has settings and forced labels of its own, which differ if it is outdated.

    `view` is the window's state, as plain JSON values.
    """

    recording: Recording
    settings: Settings = field(default_factory=Settings)
    forced: Array | None = None
    typed: Typed = ()
    result: Result | None = None
    view: dict[str, Any] = field(default_factory=dict)

    def decode(self, progress: Progress = no_progress) -> Result:
        """Decode afresh, with the chosen recogniser, the forced labels and the typed words."""
        from sfd_engine.methods.decoder import decode

        result = decode(self.recording, self.settings, self.forced, progress)
        return with_typed(recognise(self.recording, result, progress), self.typed)

    def decoded(self, progress: Progress = no_progress) -> "Analysis":
        """The same analysis with a fresh result."""
        return replace(self, result=self.decode(progress))


def recognise(recording: Recording, result: Result, progress: Progress = no_progress) -> Result:
    """A decoder's result, with Whisper's words in place of its own if its settings ask for them."""
    if not result.settings.whisper:
        return result
    from sfd_engine.whisper import Transcriber

    return Transcriber(recording, result.settings.whisper).transcribe(result, progress)


def changed(settings: Any, changes: dict[str, Any]) -> Any:
    """Settings with some fields replaced. A dictionary changes the fields of a group."""
    values = {
        name: changed(getattr(settings, name), value) if isinstance(value, dict) else value
        for name, value in changes.items()
    }
    return replace(settings, **values)
