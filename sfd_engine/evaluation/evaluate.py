"""Decoding and scoring a mixture list, or a folder of recordings."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import process_time

from sfd_engine.analysis import recognise
from sfd_engine.basics import Progress, no_progress
from sfd_engine.evaluation.condition import Condition
from sfd_engine.evaluation.items import Item, MixtureItem, read_items
from sfd_engine.evaluation.report import Report, Row
from sfd_engine.evaluation.scores import score, target_source
from sfd_engine.evaluation.users import click
from sfd_engine.inputs import failure_message
from sfd_engine.methods.decoder import Decoder
from sfd_engine.methods.settings import Settings
from sfd_engine.parallel import run_all, worker_count


def evaluate(
    source: Path | str | Sequence[Item],
    settings: Settings | None = None,
    condition: Condition | None = None,
    corpus: Path | str | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
    on_row: Callable[[Row], None] | None = None,
) -> Report:
    """Run a list, a folder, or items from `read_items`, by default on all cores.

    `on_row` gets each row as it finishes, so a caller who cancels keeps them. A row that fails
    holds its message and does not stop the others.
    """
    settings = settings or Settings()
    items = read_items(source, condition, corpus) if isinstance(source, Path | str) else source
    rows: dict[int, Row] = {}

    def keep(index: int, row: Row) -> None:
        rows[index] = row
        if on_row:
            on_row(row)

    workers = worker_count([item.duration_s for item in items], jobs)
    run_all(partial(evaluate_item, settings), items, workers, progress, keep)
    return Report(settings, tuple(rows[index] for index in sorted(rows)))


def evaluate_item(settings: Settings, item: Item, progress: Progress = no_progress) -> Row:
    try:
        return _row(settings, item, progress)
    except Exception as error:
        return Row(item, error=failure_message(item.name, error))


def _row(settings: Settings, item: Item, progress: Progress) -> Row:
    recording, settings = item.load(settings)
    started_s = process_time()
    decoder = Decoder(recording, settings)
    decoded = decoder.decode(None, progress)
    result = recognise(recording, decoded, progress)
    cpu_s = process_time() - started_s
    scene, source, unaided = decoder.scene, None, None
    if isinstance(item, MixtureItem):
        source, condition = 0, item.condition
        if condition.clicks:
            unaided = score(scene, result, source)
            # At 0 dB `louder` names nobody, so the user keeps the talker who was given.
            either = item.cue == "louder" and not item.pair.tir_db
            wanted = target_source(scene, decoded) if either else source
            decoded = click(decoder, decoded, wanted, condition.user, condition.clicks, progress)
            result = recognise(recording, decoded, progress)
    return Row(
        item,
        transcripts=tuple(talker.transcript for talker in result.talkers),
        references=tuple(" ".join(words) for words in recording.references),
        scores=score(scene, result, source),
        unaided=unaided,
        choice=result.choice,
        duration_s=recording.duration_s,
        cpu_s=cpu_s,
    )
