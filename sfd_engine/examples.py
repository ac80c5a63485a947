"""The bundled example mixtures. All their voices are synthetic."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from sfd_engine.audio.reading import read_recording
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.bundled import resource
from sfd_engine.corpus.transcripts import read_transcripts


@dataclass(frozen=True)
class Example:
    """`target` is the cue to decode it with."""

    name: str
    title: str
    target: str

    @property
    def path(self) -> Path:
        return resource("examples", f"{self.name}.flac")

    @property
    def source_paths(self) -> tuple[Path, ...]:
        return tuple(resource("examples", "sources", f"{self.name}-{n}.flac") for n in (1, 2))

    @property
    def transcript_path(self) -> Path:
        return self.path.with_suffix(".txt")

    def load(self) -> Recording:
        """The mixture with its clean sources and their words."""
        return replace(
            read_recording(self.path),
            sources=tuple(read_recording(path).samples for path in self.source_paths),
            references=read_transcripts(self.transcript_path),
        )


def examples() -> tuple[Example, ...]:
    """The first is the one that the window opens on."""
    index = resource("examples", "index.json").read_text(encoding="utf-8")
    return tuple(Example(**entry) for entry in json.loads(index))


def load_example(name: str = "woman-and-man") -> Recording:
    """A bundled mixture, with its clean sources and their words."""
    by_name = {example.name: example for example in examples()}
    if name not in by_name:
        raise SfdError(f"there is no example '{name}': use one of {', '.join(by_name)}")
    return by_name[name].load()
