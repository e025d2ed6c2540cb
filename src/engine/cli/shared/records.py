"""What the commands that read game files share: inputs, safe outputs and what they say of the games."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from engine import pdn
from engine._support import outputs
from engine._support.outputs import STANDARD_STREAM
from engine._support.text import counted, printable
from engine.cli.shared.common import ending_gently
from engine.fen import FEN_TEXT
from engine.pdn.decoding import check_encoding
from engine.variants import Variant


class _GameFile(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        takes_a_fen = ctx and any("--fen" in option.opts for option in ctx.command.params)
        if takes_a_fen and re.fullmatch(FEN_TEXT, str(value)) and not os.path.exists(value):
            raise click.UsageError(f"put --fen before a position: --fen {value}")
        return super().convert(value, param, ctx)


GAME_FILE = _GameFile(exists=True, dir_okay=False, allow_dash=True)
OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True)

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=lambda context, option, name: name and check_encoding(name),
    help="The text's encoding, such as cp1250.  [default: detected]",
)

Write = Callable[[str | bytes], object]


class NoGamesError(ValueError):
    """A file with nothing in it that looks like a game."""


def read_games(files: Iterable[str], variant: Variant | None, encoding: str | None = None) -> Iterator[pdn.Game]:
    for file in files:
        game = None
        for game in pdn.read(sys.stdin.buffer if file == STANDARD_STREAM else file, variant, encoding=encoding):
            yield game
        if game is None:
            raise NoGamesError(f"{'standard input' if file == STANDARD_STREAM else file} holds no games")


def read_all(file: str, variant: Variant | None, encoding: str | None) -> list[pdn.Game]:
    """And says which variants it inferred."""
    games = list(read_games([file], variant, encoding))
    tell_inferred(file, Counter(game.variant.name for game in games if game.inferred))
    return games


@contextmanager
def writing(file: str | Path) -> Iterator[Write]:
    """To a file that `check_outputs` has passed, or to standard output."""
    if str(file) == STANDARD_STREAM:
        yield lambda data: click.echo(data.encode("utf-8") if isinstance(data, str) else data, nl=False)
        return
    with ending_gently(), outputs.writing(file) as write:
        yield write


def tell_inferred(file: object, inferred: Mapping[str, int]) -> None:
    """`inferred` counts the games of each variant."""
    if inferred:
        readings = ", ".join(f"{counted(games, 'game')} as {name}" for name, games in inferred.items())
        say(f"note: {file}: inferred the variant, and read {readings}; --variant names another", err=True)


def say(text: str, *, err: bool = False) -> None:
    """One line that may hold users' text, in whatever the terminal can show."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding), err=err)


def warn(text: str) -> None:
    say(text, err=True)
