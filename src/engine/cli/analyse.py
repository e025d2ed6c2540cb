import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from engine._alphabeta.worker import MAX_DEPTH, MAX_LINES
from engine._support.checks import MAX_THREADS
from engine.cli.analyse_file import analyse_file
from engine.cli.shared.common import (
    console,
    hash_option,
    json_option,
    limit_options,
    print_json,
    threads_option,
    variant_option,
)
from engine.cli.shared.numbers import Whole
from engine.cli.shared.positions import (
    Given,
    board_in,
    check_place,
    given_board,
    has_one_source,
    moves_option,
    nth_game,
    place_options,
)
from engine.cli.shared.records import GAME_FILE, OUTPUT_FILE, encoding_option, say
from engine.coach.export import line_json
from engine.coach.judge import QUICK_LOOK
from engine.endgame.suggestions import suggestion_for
from engine.pdn.writer import line_text
from engine.results import SearchResult
from engine.search import Engine, Limits

if TYPE_CHECKING:
    from rich.text import Text

_POSITION_SECONDS = 3.0
_POSITION_LINES = 3
_SHOWN_PLIES = 12


def _analyse_position(
    given: Given,
    limits: Limits,
    threads: int,
    hash_mb: int,
    multipv: int | None,
    infinite: bool,
    as_json: bool,
) -> int:
    board, inferred, _ = given
    if infinite and limits:
        raise click.UsageError("--infinite takes no other limit")
    limits = limits or (Limits(depth=MAX_DEPTH) if infinite else Limits(_POSITION_SECONDS))
    if not as_json:
        say(f"{board.variant.title}{' (inferred)' if inferred else ''}, {board.turn} to move")
    with Engine(board.variant, hash_mb, threads) as engine:
        engine.has_table_for(board)  # so that the time limit does not cut short the building of a small ending
        result = _watch(engine, given, limits, multipv or _POSITION_LINES, as_json)
    suggestion = None if result.score.is_proven else suggestion_for(board)
    if as_json:
        report = {"variant": board.variant.name, "inferred": inferred, "fen": board.fen()}
        print_json(
            report
            | {"move": result.move and str(result.move), "depth": result.depth, "nodes": result.nodes}
            | {"seconds": result.seconds, "lines": [line_json(line) for line in result.lines]}
            | ({"suggestion": suggestion} if suggestion else {})
        )
    elif not result.lines:
        say(f"{board.turn} has no legal move, and has lost.")
    elif suggestion:
        say(suggestion)
    return 0


def _watch(engine: Engine, given: Given, limits: Limits, multipv: int, quiet: bool) -> SearchResult:
    """Shows the lines as the depth grows: in place on a terminal, else one after another. Ctrl-C keeps the last."""
    from rich.live import Live

    live = Live(console=console(), auto_refresh=False) if sys.stdout.isatty() and not quiet else None
    latest: SearchResult | None = None

    def show(result: SearchResult) -> None:
        nonlocal latest
        previous, latest = latest, result
        if live:
            live.update(_cropped(_lines_text(given, result)), refresh=True)
        elif not quiet and (previous is None or (previous.depth, previous.lines) != (result.depth, result.lines)):
            click.echo(_lines_text(given, result))

    with live or nullcontext():
        try:
            result = engine.search(given.board, limits, multipv=multipv, on_info=show)
        except KeyboardInterrupt:
            if latest is None:
                raise
            return latest
        if result.lines:  # An answer from a database comes with no iterations.
            show(result)
    return result


def _cropped(text: str) -> "Text":
    from rich.text import Text

    return Text(text, no_wrap=True, overflow="ellipsis")


def _lines_text(given: Given, result: SearchResult) -> str:
    board, _, number = given
    rows = [
        f"{line.score!s:>11} {line.score.expected:4.0%}  {line_text(board, line.pv[:_SHOWN_PLIES], number)}"
        for line in result.lines
    ]
    return "\n".join([f"depth {result.depth}, {result.nodes:,} nodes, {result.seconds:.1f} s", *rows])


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@variant_option(default=None)
@click.option("--fen", metavar="FEN", help="Analyse this position instead of a file; `start` is the first position.")
@moves_option
@limit_options(f"{QUICK_LOOK.movetime} in a game, {_POSITION_SECONDS:g} for a position")
@threads_option()
@hash_option(64)
@click.option(
    "--multipv", type=Whole(1, MAX_LINES), help=f"Lines to show for a position.  [default: {_POSITION_LINES}]"
)
@click.option("--infinite", is_flag=True, help="Analyse the position until Ctrl-C.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the annotated PDN here instead of to standard output.")
@click.option("--html", type=OUTPUT_FILE, help="Write a page with graphs and diagrams.")
@click.option("--puzzles", type=OUTPUT_FILE, help="Write the combinations, played or missed, as problems.")
@place_options("Analyse only the file's Nth game.")
@click.option("--concurrency", type=Whole(1, MAX_THREADS), help="Games at a time.  [default: one for each core]")
@click.option(
    "--overwrite", "--fresh", is_flag=True, help="Replace the outputs, even those of an interrupted analysis."
)
@encoding_option
@json_option
def command(file: str | None, fen: str | None, moves: str | None, move: str | None, **options: Any) -> int:
    """Judge every move of the games in FILE, or show the best lines of a position."""
    if not has_one_source(file, fen, moves, move):
        raise click.UsageError("give either a FILE of games or a position with --fen or --moves")
    check_place(file, options["game"], move)
    is_position = bool(move or not file)
    unused = ["output", "html", "puzzles", "concurrency", "overwrite"] if is_position else ["multipv", "infinite"]
    for name in unused + ["game", "encoding"] * (not file):
        if options.pop(name):
            use = (
                f"a FILE of games{', with no --move' * bool(move)}"
                if is_position
                else "a position, given with --fen or --move"
            )
            raise click.UsageError(f"--{name} is for {use}")
    if not file:
        return _analyse_position(given_board(options.pop("variant"), fen, moves), **options)
    if not move:
        return analyse_file(file, **options)
    game = nth_game(file, *map(options.pop, ("game", "variant", "encoding")))
    return _analyse_position(board_in(game, move, moves), **options)
