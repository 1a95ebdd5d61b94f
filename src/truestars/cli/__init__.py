"""The command line. Each command is a module here, which loads only when the command runs."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from truestars import __version__
from truestars.cli.console import notes_shown
from truestars.errors import TruestarsError
from truestars.printable import printable_lines

COMMANDS = {
    "rate": "Score one item from its average and count.",
    "rank": "Score every item in a file, best first.",
    "compare": "Give the chance that one item is truly better than another.",
    "fit": "Fit a model, and save it for later.",
    "effects": "Rank the authors, series or other groups.",
    "raters": "List each rater's leniency.",
    "report": "Write an illustrated analysis as one HTML page.",
    "evaluate": "Compare the methods on held-out ratings.",
    "export": "Write a model as SQL or as a browser script.",
    "simulate": "Make up a catalogue, for trying things out.",
}

# What a shell reports for a program that SIGINT, SIGPIPE or SIGTERM ended.
INTERRUPTED = 130
PIPE_CLOSED = 141
TERMINATED = 143


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and end whatever a user can cause with one message at most."""
        _steady_output()
        try:
            with notes_shown(), _tidy_termination():
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except TruestarsError as error:
            _fail(str(error))
        except MemoryError:
            _fail("There is not enough memory for this job.")
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _drop_unwritten_output()
            ctx.exit(PIPE_CLOSED)
        except OSError as error:
            _drop_unwritten_output()
            place = f"{error.filename}: " if error.filename else ""
            _fail(f"{place}{error.strerror or error}.")


def _fail(message: str) -> NoReturn:
    raise click.ClickException(printable_lines(message))


def _steady_output() -> None:
    """Let standard output take any title, and lose nothing when the disk fills."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under `python -u` a write that only partly succeeds raises no error.
        if isinstance(sys.stdout.buffer, io.FileIO):
            buffered = os.fdopen(sys.stdout.fileno(), "wb", closefd=False)
            sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding)
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Make `kill` unwind the stack as Ctrl-C does, which removes any half-written draft."""
    earlier = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _drop_unwritten_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    "truestars",
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="For a command's options and examples: truestars COMMAND --help",
)
@click.version_option(__version__, message="truestars %(version)s")
def main() -> None:
    """Turn star ratings into scores people can trust.

    \b
    Examples:
      truestars rate 4.8 12
      truestars rank books.csv --top 20
      truestars report books.csv -o report.html
    """
