"""`sfd train-networks`."""

from importlib.util import find_spec
from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("train-networks", short_help="Retrain the networks of the learned method.")
@click.argument("folders", nargs=-1, required=True, type=_FOLDER, metavar="DATA_DIR...")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the checkpoint, the log of losses and the networks.",
)
@click.option("--shares", metavar="N,N,...", help="How often each DATA_DIR is drawn from.")
@click.option("--noise", type=_FOLDER, help="A folder of sounds to mix in.")
@click.option(
    "--sentences",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An English text. espeak-ng speaks phrases of it, as one more DATA_DIR.",
)
@click.option(
    "--piper",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="VOICE.onnx",
    help="Piper voices that also speak the --sentences, as a last DATA_DIR. They only teach the "
    "acoustic network what other words sound like.",
)
@click.option("--hold-out", default="", metavar="SPEAKER,...", help="Speakers to leave out.")
@click.option("--steps", default=21000, type=click.IntRange(min=1), show_default=True)
@click.option(
    "--until",
    type=click.IntRange(min=1),
    metavar="STEP",
    help="Pause at this step, to try the networks or to go on with other shares.",
)
@click.option("--seed", default=0, type=click.IntRange(min=0), show_default=True)
def command(
    folders: tuple[Path, ...],
    output: Path,
    shares: str | None,
    noise: Path | None,
    sentences: Path | None,
    piper: tuple[Path, ...],
    hold_out: str,
    steps: int,
    until: int | None,
    seed: int,
) -> None:
    """Train the grouping, acoustic and voice networks on mixtures made from clean speech.

    It uses a GPU if there is one. Run the same command again to resume after an interruption.
    Try the result with `sfd decode --model OUTPUT`.
    """
    if not (find_spec("torch") and find_spec("onnx")):
        raise click.ClickException("training needs the train extra: pip install '.[train]'")
    if piper and not sentences:
        raise click.UsageError("--piper needs --sentences")
    try:
        weights = [float(share) for share in shares.split(",")] if shares else None
    except ValueError as error:
        raise click.BadParameter("give numbers, such as 3,1", param_hint="--shares") from error
    from sfd_engine.cli.terminal import ProgressBar
    from sfd_engine.storage import read_text
    from sfd_engine.training.networks.loop import Recipe, train
    from sfd_engine.training.networks.recipe import load_mixer
    from sfd_engine.training.networks.sentences import espeak_corpus, piper_corpus

    with ProgressBar() as progress:
        if sentences:
            text = read_text(sentences)
            folders += (espeak_corpus(text, output / "espeak", seed, progress),)
            if piper:
                folders += (piper_corpus(piper, text, output / "piper", seed, progress),)
        weights = weights or [1.0] * len(folders)
        mixer = load_mixer(
            folders, weights, noise, hold_out.split(","), progress, [output / "piper"]
        )
        train(mixer, Recipe(steps, seed), output, progress, until)
    click.echo(f"Wrote the networks to {output}", err=True)
