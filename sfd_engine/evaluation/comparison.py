"""Every method on one recording."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from time import perf_counter

from sfd_engine.analysis import recognise
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.evaluation.scores import Scores, score
from sfd_engine.features.scene import Scene
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.result import Result
from sfd_engine.methods.settings import METHODS, Settings


@dataclass(frozen=True, eq=False)
class Comparison:
    """One method's result, or the `error` that says why it has none under these settings."""

    method: str
    result: Result | None = None
    scores: Scores = field(default_factory=Scores)
    elapsed_s: float = 0.0
    error: str | None = None


def compare_methods(
    recording: Recording,
    settings: Settings | None = None,
    forced: Array | None = None,
    source: int | None = None,
    progress: Progress = no_progress,
) -> Iterator[Comparison]:
    """Decode with each method in turn. `source` is the talker that all are scored against.

    By default it is the one that the first method took as the target.
    """
    scene, settings = Scene(recording), settings or Settings()
    for index, method in enumerate(METHODS):

        def step(stage: str, done: float, index: int = index) -> None:
            progress(METHODS[index], (index + done) / len(METHODS))

        started_s = perf_counter()
        try:
            decoded = decode(scene, replace(settings, method=method), forced, step)
            result = recognise(recording, decoded, step)
        except SfdError as error:
            yield Comparison(method, error=str(error))
            continue
        elapsed_s = perf_counter() - started_s
        scores = score(scene, result, source)
        source = scores.source
        yield Comparison(method, result, scores, elapsed_s)
