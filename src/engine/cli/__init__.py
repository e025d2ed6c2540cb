"""The `crownhead` command. Each subcommand is the `command` of the module with its name, loaded when it is used."""

import io
import os
import sys
from importlib import import_module

import click

from engine._support.paths import naming
from engine._support.text import printable
from engine._support.version import __version__
from engine.cli.shared.common import Interrupted, variant_option
from engine.cli.shared.numbers import option_name
from engine.variants import Variant

_JOBS = {
    "Play and study": ("play", "serve", "analyse", "solve", "games", "pdn", "diagram"),
    "Plug into a GUI": ("uci", "hub", "dxp", "checkerboard"),
    "Test engines": ("match", "rate", "tune", "bench", "suite", "perft", "check-engine", "openings"),
    "Make it stronger": ("endgame", "book", "selfplay", "train"),
}
_SUMMARY = 200  # characters, so that a first sentence is wrapped and never cut
COMMANDS = tuple(name for names in _JOBS.values() for name in names)


def _refuse_repeats(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """Click would keep an option's last value, and drop the others without a word."""
    context = click.Context(command, parent, resilient_parsing=True)  # The parent knows that -h is for help.
    _, rest, given = command.make_parser(context).parse_args(list(args))
    for option in given:
        is_harmless = isinstance(option, click.Option) and option.is_flag and not option.secondary_opts
        if given.count(option) > 1 and not (option.multiple or is_harmless):
            raise click.UsageError(f"{option_name(option)} can be given only once")
    if isinstance(command, click.Group) and rest and (subcommand := command.get_command(context, rest[0])):
        _refuse_repeats(subcommand, context, rest[1:])


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "analyse" if cmd_name == "analyze" else cmd_name
        if name not in COMMANDS:
            return None
        command: click.Command = import_module(f"engine.cli.{name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in _JOBS.items():
            with formatter.section(job):
                commands = {name.ljust(width): self.get_command(ctx, name) for name in names}
                formatter.write_dl(
                    [(name, each.get_short_help_str(_SUMMARY)) for name, each in commands.items() if each]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # Click looks for near misses only among the loaded commands.
            raise click.NoSuchCommand(error.command_name, possibilities=COMMANDS, ctx=ctx) from None


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Crownhead")
@variant_option(None, "the protocol's own")
@click.pass_context
def crownhead(context: click.Context, variant: Variant | None) -> None:
    """A draughts engine. To play, try `crownhead serve` or `crownhead play`. Each command has its own --help.

    With no command it waits for a GUI, and speaks the UCI-like protocol or Hub, whichever the first line asks for.
    """
    if context.invoked_subcommand is None:
        from engine.protocols.detect import speak

        if sys.stdin and sys.stdin.isatty():
            click.echo("Crownhead is waiting for uci or hub. Type quit, then see crownhead --help.", err=True)
        speak(variant)
    elif variant:
        raise click.UsageError(
            f"put --variant after the command: crownhead {context.invoked_subcommand} ... --variant {variant}"
        )


def _fail(message: str, status: int) -> int:
    click.echo(f"crownhead: {printable(message)}", err=True)
    return status


def run(arguments: list[str] | None = None) -> int:
    """Runs a command line and returns its exit status. A user's mistake becomes one line on standard error."""
    try:
        with naming("standard output"):
            status = crownhead.main(arguments, prog_name="crownhead", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", Interrupted.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it flushes at exit.
        return 1
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1)
        for line in getattr(error, "dialogue", ()):
            if line.startswith("!"):  # the end of a failed engine's standard error
                click.echo(f"    {line}", err=True)
        return 1
    except (ValueError, MemoryError) as error:
        return _fail(str(error) or "out of memory", 1)
    return status if isinstance(status, int) else 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a file or a pipe in its code page.
            is_settled = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_settled else "utf-8", errors="backslashreplace")
    sys.exit(run())
