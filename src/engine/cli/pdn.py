import json
from pathlib import Path

import click

from engine._support.outputs import STANDARD_STREAM, check_outputs
from engine._support.text import counted
from engine.cli.shared import records
from engine.cli.shared.common import json_option, overwrite_option, print_json, variant_option
from engine.cli.shared.records import read_games, say, warn, writing
from engine.pdn import Game, fens, game_json, write_game
from engine.pdn.census import Census
from engine.pdn.tags import ResultStyle
from engine.variants import Variant

_FORMATS = ("pdn", "jsonl", "fen")
_files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=records.GAME_FILE)


@click.group()
def command() -> None:
    """Check and convert game files."""


@command.command()
@_files_argument
@variant_option(default=None)
@records.encoding_option
@json_option
def check(files: tuple[str, ...], variant: Variant | None, encoding: str | None, as_json: bool) -> int:
    """Play through every game, and report the bad ones.

    A FILE of - is standard input. A game with no known GameType is read as --variant, or else as the variant that fits.
    """
    census = Census(None if as_json else say)
    empty_files = 0
    for file in files:
        try:
            for game in read_games([file], variant, encoding):
                census.count(game)
        except records.NoGamesError as error:
            empty_files += 1
            say(f"crownhead: {error}", err=True)
    if as_json:
        print_json(census.report())
    elif census.games:
        say(census.summary())
    return int(empty_files + census.bad_games > 0)


@command.command()
@_files_argument
@variant_option(default=None)
@click.option("-o", "--output", type=records.OUTPUT_FILE, help="Write here instead of to standard output.")
@click.option(
    "--to",
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="Strict PDN, a JSON object for each game, or every position.  [default: by the output's name, or pdn]",
)
@click.option(
    "--captures",
    type=click.Choice(["short", "full"]),
    default="short",
    show_default=True,
    help="Write a capture as 28x10, or with every landing square.",
)
@click.option("--final", is_flag=True, help="With --to fen, write only each game's last position.")
@click.option("--keep-bad", is_flag=True, help="With --to pdn, keep bad games, their unread moves as a comment.")
@overwrite_option
@records.encoding_option
@json_option
def convert(
    files: tuple[str, ...],
    variant: Variant | None,
    output: str | None,
    form: str | None,
    captures: str,
    final: bool,
    keep_bad: bool,
    overwrite: bool,
    encoding: str | None,
    as_json: bool,
) -> int:
    """Write the games as clean PDN, JSON Lines or FENs.

    Bad games are reported and left out. With --json the report is all that goes to standard output.
    """
    suffix = Path(output or "").suffix.lower().lstrip(".")
    form = form or (suffix if suffix in _FORMATS else "jsonl" if suffix in ("json", "ndjson") else "pdn")
    if (final and form != "fen") or (keep_bad and form != "pdn"):
        raise click.UsageError("--final needs --to fen" if final and form != "fen" else "--keep-bad needs --to pdn")
    check_outputs(
        files, [output, STANDARD_STREAM] if output and as_json else [output or STANDARD_STREAM], may_exist=overwrite
    )
    census = Census(None if as_json else warn)
    held: list[str] = []
    styled = ResultStyle()
    with writing(output or STANDARD_STREAM) as write:
        emit = held.append if as_json and not output else write
        for game in read_games(files, variant, encoding):
            census.count(game)
            if keep_bad or not game.errors:
                if "Result" in game.tags:
                    game.tags["Result"] = styled(game.variant, game.tags["Result"])
                emit(_converted(game, form, captures == "full", final))
    left_out = 0 if keep_bad else census.bad_games
    if as_json:
        print_json(census.report() | {"left_out": left_out} | ({} if output else {"text": "".join(held)}))
    else:
        say(census.summary() + (f"; left out {counted(left_out, 'bad game')}" if left_out else ""), err=True)
    if output and left_out == census.games:
        raise ValueError(f"no game is good, so {output} was not written; --keep-bad writes the bad ones")
    return int(census.bad_games > 0)


def _converted(game: Game, form: str, full_captures: bool, final: bool) -> str:
    if form == "pdn":
        return write_game(game, full_captures=full_captures)
    if form == "jsonl":
        return json.dumps(game_json(game, full_captures=full_captures), ensure_ascii=False) + "\n"
    return "\n".join([game.end_board().fen()] if final else fens(game)) + "\n"
