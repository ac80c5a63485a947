"""A recording, with whatever is known about its talkers."""

from dataclasses import dataclass
from pathlib import Path

from sfd_engine.basics import Array


@dataclass(frozen=True, eq=False)
class Recording:
    """Mono float32 audio at its own rate.

    `sources` are the clean talkers, aligned with `samples` and summing to it; the first is the
    intended target. `references` are their words, in the same order. Both may be empty.
    `start_s` is where `samples` start in the file, if only a range of it was read.
    """

    samples: Array
    rate_hz: int
    name: str = "recording"
    path: Path | None = None
    channel: str = "mono"
    sha256: str = ""
    start_s: float = 0.0
    sources: tuple[Array, ...] = ()
    references: tuple[tuple[str, ...], ...] = ()

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz
