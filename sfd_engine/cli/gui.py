"""`sfd gui`."""

import os
import sys
from pathlib import Path

import click


@click.command("gui")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
def command(files: tuple[Path, ...]) -> None:
    """Open the window on some recordings or saved analyses, or else on an example."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise click.ClickException(
            "there is no display for the window: run this on a desktop, or use `sfd decode`"
        )
    try:
        from sfd_gui.app import main
    except ImportError as error:
        raise click.ClickException(
            f"the window cannot start ({error}): "
            "install Qt's system libraries, which `make run` does on Debian and Ubuntu"
        ) from error
    sys.exit(main(files))
