"""`analyse --fen`."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from engine._alphabeta.worker import MAX_DEPTH
from engine.board import Board
from engine.cli.common import (
    console,
    print_json,
)
from engine.cli.records import (
    say,
)
from engine.pdn.writer import line_text
from engine.results import Line, SearchResult
from engine.search import Engine

if TYPE_CHECKING:
    from rich.text import Text

POSITION_SECONDS = 3.0
POSITION_LINES = 3
_SHOWN_PLIES = 12


def analyse_position(
    board: Board,
    inferred: bool,
    limits: dict[str, Any],
    threads: int,
    hash_mb: int,
    multipv: int | None,
    infinite: bool,
    as_json: bool,
) -> int:
    if infinite and any(limits.values()):
        raise click.UsageError("--infinite takes no other limit")
    if not any(limits.values()):
        limits = {"depth": MAX_DEPTH} if infinite else {"movetime": POSITION_SECONDS}
    if not as_json:
        say(f"{board.variant.title}{' (inferred)' if inferred else ''}, {board.turn} to move")
    with Engine(board.variant, hash_mb, threads) as engine:
        engine.has_table_for(board)  # so that the time limit does not cut short the building of a small ending
        result = _watch(engine, board, limits | {"multipv": multipv or POSITION_LINES}, as_json)
    if as_json:
        report = {"variant": board.variant.name, "inferred": inferred, "fen": board.fen()}
        print_json(
            report
            | {"move": result.move and str(result.move), "depth": result.depth, "nodes": result.nodes}
            | {"seconds": result.seconds, "lines": [line_json(line) for line in result.lines]}
        )
    elif not result.lines:
        say(f"{board.turn} has no legal move, and has lost.")
    return 0


def _watch(engine: Engine, board: Board, limits: dict[str, Any], quiet: bool) -> SearchResult:
    """Shows the lines as the depth grows: in place on a terminal, else one after another. Ctrl-C keeps the last."""
    from rich.live import Live

    live = Live(console=console(), auto_refresh=False) if sys.stdout.isatty() and not quiet else None
    latest: SearchResult | None = None

    def show(result: SearchResult) -> None:
        nonlocal latest
        previous, latest = latest, result
        if live:
            live.update(_cropped(_lines_text(board, result)), refresh=True)
        elif not quiet and (previous is None or (previous.depth, previous.lines) != (result.depth, result.lines)):
            click.echo(_lines_text(board, result))

    with live or nullcontext():
        try:
            result = engine.search(board, on_info=show, **limits)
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


def _lines_text(board: Board, result: SearchResult) -> str:
    rows = [
        f"{line.score!s:>11} {line.score.expected:4.0%}  {line_text(board, line.pv[:_SHOWN_PLIES])}"
        for line in result.lines
    ]
    return "\n".join([f"depth {result.depth}, {result.nodes:,} nodes, {result.seconds:.1f} s", *rows])


def line_json(line: Line) -> dict[str, object]:
    score = line.score
    return {"pv": list(map(str, line.pv)), "score": score.value, "win_in": score.win_in, "expected": score.expected}
