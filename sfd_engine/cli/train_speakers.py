"""`sfd train-speakers`."""

from pathlib import Path

import click


@click.command("train-speakers")
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DATA_DIR..."
)
@click.option(
    "--noise",
    required=True,
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    help="A folder of recordings without speech.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="speakers.model",
    help="The file to write. The program reads resources/models/speakers.model.",
)
def command(folders: tuple[Path, ...], noise: Path, output: Path) -> None:
    """Rebuild the bundled background, gender, speech and noise models.

    Profiles are adapted from these. Each DATA_DIR is a corpus of clean speech with any words.
    """
    from sfd_engine.audio.reading import read_recording
    from sfd_engine.cli.terminal import ProgressBar
    from sfd_engine.corpus.reading import read_corpus
    from sfd_engine.corpus.trees import files_under
    from sfd_engine.models.voices import save_voices
    from sfd_engine.training.voices import train_voices

    if output.suffix != ".model":
        raise click.BadParameter(f"{output} must end in .model", param_hint="-o")
    utterances = [utterance for folder in folders for utterance in read_corpus(folder)]
    noises = [read_recording(path) for path in files_under(noise)]
    with ProgressBar() as progress:
        save_voices(train_voices(utterances, noises, progress), output)
    click.echo(f"Wrote {output}", err=True)
