"""`sfd examples`."""

from pathlib import Path

import click


@click.command("examples")
@click.argument("folder", type=click.Path(path_type=Path), default="examples")
def command(folder: Path) -> None:
    """Copy the bundled mixtures, their transcripts and their clean sources to FOLDER.

    The default is `examples`. Every voice in them is synthetic.
    """
    from sfd_engine.basics import SfdError
    from sfd_engine.examples import examples
    from sfd_engine.storage import atomic_path

    for example in examples():
        for source in (example.path, example.transcript_path, *example.source_paths):
            copy, content = folder / source.relative_to(example.path.parent), source.read_bytes()
            if copy.exists() and copy.read_bytes() != content:
                raise SfdError(f"{copy} exists and is something else: choose another folder")
            with atomic_path(copy) as temporary:
                temporary.write_bytes(content)
        click.echo(f"{folder / example.path.name}\t{example.title}")
