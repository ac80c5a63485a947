"""Progress on standard error."""

import sys
from time import monotonic
from typing import TYPE_CHECKING, Self

import click

if TYPE_CHECKING:
    import rich.progress

_BAR_AFTER_S = 0.7
_LOG_EVERY_S = 5.0


class ProgressBar:
    """A progress callback: a bar on a terminal, and a line now and then in a log.

    Quick work shows nothing, and does not pay for importing the bar.
    """

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = monotonic() + (_BAR_AFTER_S if self._terminal else _LOG_EVERY_S)
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def __call__(self, stage: str, done: float) -> None:
        if monotonic() < self._due:
            return
        if self._terminal:
            self._bar = self._bar or _started_bar()
            self._bar.update(self._bar.task_ids[0], description=stage, completed=done)
        else:
            click.echo(f"{stage} ({done:.0%})", err=True)
            self._due = monotonic() + _LOG_EVERY_S

    def echo(self, text: str, err: bool = False) -> None:
        """Print a line without breaking the bar."""
        if self._bar:
            self._bar.stop()
        click.echo(text, err=err)
        if self._bar:
            self._bar.start()


def _started_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=1.0)
    bar.start()
    return bar
