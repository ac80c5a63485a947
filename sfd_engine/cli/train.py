"""`sfd train`."""

from pathlib import Path

import click


@click.command("train", short_help="Train word models for your own vocabulary.")
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DATA_DIR..."
)
@click.option(
    "--words",
    metavar="W,W,...",
    help="The vocabulary.  [default: every word that is spoken at least three times]",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="MODEL",
    help="The model to write.",
)
def command(folders: tuple[Path, ...], words: str | None, output: Path) -> None:
    """Train whole-word models on clean speech of one talker at a time.

    Each DATA_DIR is a Kaldi data directory, a folder of audio files with a .txt beside each, or a
    TIDIGITS or Aurora 2 tree. Word times and genders are used where they are known. Every method
    can use the result: `sfd decode --model MODEL`.
    """
    from sfd_engine.cli.terminal import ProgressBar
    from sfd_engine.corpus.reading import read_corpus
    from sfd_engine.corpus.transcripts import parse_words
    from sfd_engine.models.model import check_model_path, save_model
    from sfd_engine.training.model import train_model

    vocabulary = None if words is None else parse_words(words)
    if vocabulary == ():
        raise click.BadParameter("name some words, such as yes,no", param_hint="--words")
    check_model_path(output)
    corpora = [read_corpus(folder) for folder in folders]
    with ProgressBar() as progress:
        model = train_model(corpora, vocabulary, progress)
    save_model(model, output)
    genders = f", adapted to {' and '.join(model.by_gender)} speakers" if model.by_gender else ""
    click.echo(f"Wrote {output}: models of {', '.join(model.vocabulary)}{genders}", err=True)
