"""The command line."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

# Listed here so that `sfd --help` imports none of them.
_COMMANDS = {
    "gui": "Open the window, on some files or on an example.",
    "decode": "Separate and transcribe recordings.",
    "enroll": "Make a speaker profile from recordings of one person.",
    "mix": "Mix two recordings at a chosen ratio.",
    "evaluate": "Score a method on a mixture list or a folder.",
    "make-list": "Pair a corpus's utterances into a mixture list.",
    "train": "Train word models for your own vocabulary.",
    "train-networks": "Retrain the networks of the learned method.",
    "train-speakers": "Retrain the background models that profiles adapt.",
    "examples": "Copy the bundled examples to a folder.",
}
INTERRUPTED = 130


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):  # a name or a symbol may not fit its encoding
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **keywords)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if "." in cmd_name and not ctx.resilient_parsing:
            ctx.fail(f"Put a command, such as gui or decode, before {cmd_name}")
        if cmd_name not in _COMMANDS:
            return None
        return import_module(f"sfd_engine.cli.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            raise
        except Exception as error:
            from sfd_engine.basics import SfdError

            if isinstance(error, SfdError | OSError):
                raise click.ClickException(str(error)) from error
            raise


@click.group(
    "sfd",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="sfd")
@click.pass_context
def main(context: click.Context) -> None:
    """Separate, transcribe and correct recordings of two people talking at once.

    With no command, the window opens on an example.
    """
    if context.invoked_subcommand is None:
        from sfd_engine.cli.gui import command

        context.invoke(command, files=())
