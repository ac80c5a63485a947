"""Decoding many files, and exporting each under a name of its own."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sfd_engine.analysis import Analysis, changed, recognise
from sfd_engine.audio.reading import RawFormat, read_recording
from sfd_engine.basics import Progress, SfdError, no_progress
from sfd_engine.corrections import with_typed
from sfd_engine.export.formats import DEFAULT_FORMATS, export_paths, free_name
from sfd_engine.export.record import input_identity, result_json
from sfd_engine.export.writing import export
from sfd_engine.features.scene import Scene
from sfd_engine.forced import parse_forced, parse_typed
from sfd_engine.inputs import failure_message, header_duration_s
from sfd_engine.methods.decoder import decode
from sfd_engine.parallel import run_all, worker_count
from sfd_engine.saved import SUFFIX, load_analysis
from sfd_engine.storage import publish, staging


@dataclass(frozen=True)
class Request:
    """What to do with each file: `sfd decode`'s options.

    `changes` are fields of `Settings`. They replace the defaults, or a saved analysis's own; those
    of `fragment` and `weighting` are dictionaries in turn. `forced` and `typed` are as on the
    command line.
    """

    changes: dict[str, Any] = field(default_factory=dict)
    channel: int | None = None
    start_s: float = 0.0
    end_s: float | None = None
    raw: RawFormat | None = None
    sources: tuple[Path, ...] = ()
    forced: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()
    out: Path | None = None
    formats: tuple[str, ...] = DEFAULT_FORMATS


@dataclass(frozen=True)
class Outcome:
    """`line` is the file's JSON line. `name` is that of its exports, if there are any."""

    line: dict[str, Any]
    transcripts: tuple[str, ...] = ()
    name: str | None = None

    @property
    def error(self) -> str | None:
        return self.line.get("error")


def decode_files(
    paths: Sequence[Path | str],
    request: Request | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
    on_done: Callable[[int, Outcome], None] | None = None,
) -> list[Outcome]:
    """Decode audio files or saved analyses, by default on all cores. A failure stops only its file.

    `on_done` gets each file's index and outcome once its exports are in place, so a batch that is
    interrupted keeps all that finished, and leaves nothing else behind.
    """
    request, files = request or Request(), [str(path) for path in paths]
    inputs = {path.resolve() for path in (*map(Path, files), *request.sources)}
    outcomes: dict[int, Outcome] = {}
    names = _distinct_names(files)
    taken = {name.casefold() for name in names}

    def finish(index: int, done: _Done) -> None:
        outcome, name = done.outcome, names[index]
        if request.out and done.folder:
            others = taken - {name.casefold()}
            try:
                name = free_name(request.out, name, request.formats, done.identity, inputs, others)
                taken.add(name.casefold())
                staged = export_paths(done.folder, names[index], request.formats)
                publish(staged, export_paths(request.out, name, request.formats))
                outcome = replace(outcome, name=name)
            except SfdError as error:
                outcome = Outcome({"file": files[index], "error": str(error)})
        outcomes[index] = outcome
        if on_done:
            on_done(index, outcome)

    with ExitStack() as stack:
        staged = stack.enter_context(staging(request.out)) if request.out else None
        durations_s = [header_duration_s(Path(file), request.raw) for file in files]
        work = partial(_decode_file, request, staged)
        entries = list(zip(files, names, strict=True))
        run_all(work, entries, worker_count(durations_s, jobs), progress, finish)
    return [outcomes[index] for index in range(len(files))]


def _distinct_names(files: Sequence[str]) -> list[str]:
    """The files' own names, with `-2` and so on where they repeat."""
    stems = [Path(file).stem.strip() or "recording" for file in files]
    own, names = {stem.casefold() for stem in stems}, []
    used: set[str] = set()
    for stem in stems:
        name, number = stem, 1
        while name.casefold() in used or (number > 1 and name.casefold() in own):
            number += 1
            name = f"{stem}-{number}"
        used.add(name.casefold())
        names.append(name)
    return names


@dataclass(frozen=True)
class _Done:
    outcome: Outcome
    folder: Path | None = None
    identity: dict[str, Any] = field(default_factory=dict)


def _decode_file(
    request: Request, staged: Path | None, entry: tuple[str, str], progress: Progress
) -> _Done:
    file, name = entry
    folder = None
    try:
        analysis = _opened(Path(file), request, progress)
        recording, scene = analysis.recording, Scene(analysis.recording)
        forced = parse_forced(request.forced, scene.frame_count, recording.start_s)
        if analysis.forced is not None:
            forced += analysis.forced * (forced == 0)
        typed = (*analysis.typed, *(parse_typed(t, recording.start_s) for t in request.typed))
        decoded = decode(scene, analysis.settings, forced, progress)
        result = with_typed(recognise(recording, decoded, progress), typed)
        if staged:
            folder = Path(mkdtemp(dir=staged))
            export(scene, result, folder, name, request.formats, progress)
    except Exception as error:
        message = failure_message(file, error)
        if folder:
            message = message.replace(str(folder), str(request.out))
        named = message if Path(file).name in message else f"{file}: {message}"
        return _Done(Outcome({"file": file, "error": named}))
    transcripts = tuple(talker.transcript for talker in result.talkers)
    outcome = Outcome(result_json(file, result, recording.start_s), transcripts)
    return _Done(outcome, folder, input_identity(recording))


def _opened(path: Path, request: Request, progress: Progress) -> Analysis:
    ranged = (request.channel, request.start_s, request.end_s)
    if path.suffix.lower() != SUFFIX:
        analysis = Analysis(read_recording(path, *ranged, request.raw, progress))
    elif any(ranged):
        raise SfdError(f"{path} holds its own audio: drop --channel, --start and --end")
    else:
        analysis = load_analysis(path)
    recording = analysis.recording
    if request.sources:
        from sfd_engine.audio.sources import attach_sources

        target, masker = (read_recording(source, raw=request.raw) for source in request.sources)
        recording = attach_sources(recording, target, masker)
    return replace(
        analysis, recording=recording, settings=changed(analysis.settings, request.changes)
    )
