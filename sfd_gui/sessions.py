"""The decoders that a worker keeps between clicks. Nothing here runs on the window's thread."""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from sfd_engine.basics import Progress, SfdError
from sfd_engine.methods.result import Result
from sfd_engine.methods.settings import Settings
from sfd_gui.regions import FragmentIndex
from sfd_gui.sound import Sound
from sfd_gui.state import Edits, Outcome

if TYPE_CHECKING:
    from sfd_engine.whisper import Transcriber

_KEPT_SESSIONS = 10
_KEPT_FRAMES = 130_000


class Session:
    """One sound under fixed settings. `elapsed_s` is what its first decoding took."""

    def __init__(self, sound: Sound, settings: Settings) -> None:
        from sfd_engine.methods.decoder import Decoder

        self.decoder = Decoder(sound.scene, settings)
        self.elapsed_s = 0.0
        self._automatic: Result | None = None
        self._index: FragmentIndex | None = None

    @property
    def prepared(self) -> bool:
        return self._index is not None

    def decode(
        self, edits: Edits, progress: Progress, early: Callable[[Outcome], None] | None = None
    ) -> Outcome:
        """`early` gets the partial outcomes of a long recording."""

        def partial(result: Result) -> None:
            if early:
                early(replace(self._outcome(edits, result), complete=False))

        started_s = perf_counter()
        result = self.decoder.decode(edits.forced, progress, partial if early else None)
        self.elapsed_s = self.elapsed_s or perf_counter() - started_s
        if not edits.forced.any():
            self._automatic = result
        return self._outcome(edits, result)

    def automatic(self, edits: Edits, progress: Progress) -> Result:
        """The result without forced labels. The decoder is left ready for the next click."""
        if self._automatic is None:
            self._automatic = self.decoder.decode(None, progress)
            self.decoder.decode(edits.forced, progress)
        return self._automatic

    def _outcome(self, edits: Edits, result: Result) -> Outcome:
        self._index = self._index or FragmentIndex(result.fragments)
        return Outcome(edits, result, self._index, self._automatic)


class Sessions:
    """The most recently used sessions, so that going back to earlier settings is instant."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Sound, Settings], Session] = {}

    def get(self, sound: Sound, settings: Settings) -> Session:
        key = (sound, replace(settings, whisper=None))
        self._kept[key] = self._kept.pop(key) if key in self._kept else Session(*key)
        while len(self._kept) > 1 and self._too_many():
            del self._kept[next(iter(self._kept))]
        return self._kept[key]

    def _too_many(self) -> bool:
        frames = sum(sound.scene.frame_count for sound, _ in self._kept)
        return len(self._kept) > _KEPT_SESSIONS or frames > _KEPT_FRAMES


def require_local_whisper(settings: Settings) -> None:
    """The engine would download a missing model, such as a mailed analysis's, without asking."""
    from sfd_engine.whisper import is_downloaded

    if settings.whisper and not is_downloaded(settings.whisper):
        raise SfdError(
            f"The Whisper model {settings.whisper} is not on this computer: "
            "get it with Decode ▸ Choose a Whisper model"
        )


class WhisperSession:
    """Whisper on one sound. It remembers what it has heard, and listens again only to changes."""

    def __init__(self) -> None:
        self._key: tuple[Sound, str] | None = None
        self._transcriber: Transcriber | None = None
        self._heard: WeakKeyDictionary[Result, Result] = WeakKeyDictionary()

    def hear(self, edits: Edits, result: Result, progress: Progress) -> Result:
        from sfd_engine.whisper import Transcriber

        model = edits.settings.whisper or ""
        if self._transcriber is None or self._key != (edits.sound, model):
            require_local_whisper(edits.settings)
            self._transcriber = Transcriber(edits.recording, model)
            self._key = (edits.sound, model)
            self._heard.clear()
        if result not in self._heard:
            asked = replace(result, settings=edits.settings)
            self._heard[result] = self._transcriber.transcribe(asked, progress)
        return self._heard[result]
