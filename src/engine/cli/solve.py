from collections.abc import Iterator
from typing import Any

import click

from engine._board import Move
from engine.board import Board
from engine.cli.shared.common import json_option, limit_options, print_json, threads_option, variant_option
from engine.cli.shared.positions import given_board, moves_option
from engine.cli.shared.records import GAME_FILE, encoding_option, read_games, say, warn
from engine.coach.solver import Solution, solve
from engine.endgame.suggestions import suggestion_for
from engine.pdn.census import Census
from engine.pdn.writer import line_text, move_text
from engine.search import DEFAULT_LIMITS, Engine, Limits
from engine.variants import Variant

_SHOWN_PLIES = 16


def _describe(board: Board, solution: Solution, given: Move | None, suggestion: str | None) -> dict[str, Any]:
    lines = [
        {"pv": list(map(str, line.pv)), "score": line.score.value, "win_in": line.score.win_in}
        for line in solution.keys
    ]
    keys = [str(line.move) for line in solution.keys]
    found = {"value": solution.value, "proven": solution.proven, "keys": keys, "lines": lines}
    found |= {"suggestion": suggestion} if suggestion else {}
    return {"variant": board.variant.name, "fen": board.fen(), **found} | ({"given": str(given)} if given else {})


def _lines(board: Board, solution: Solution, given: Move | None, suggestion: str | None) -> Iterator[str]:
    value, keys = solution.value, solution.keys
    if value == "unknown":
        yield f"unknown for {board.turn}{'' if suggestion else ': give it more time'}. The best line so far:"
    else:
        several = f", by {len(keys)} different moves" if len(keys) > 1 and value != "loss" else ""
        yield f"a {value} for {board.turn}, {'proven' if solution.proven else 'not proven'}{several}"
    for line in keys if value in ("win", "draw") else solution.lines[:1]:
        yield f"{line.score!s:>12}  {line_text(board, line.pv[:_SHOWN_PLIES])}"
    if given and keys and all(line.move != given for line in keys):
        yield f"  The file's {move_text(board, given)} is not seen to {value}."
    if suggestion:
        yield suggestion


def _problems(
    file: str, variant: Variant | None, encoding: str | None, census: Census
) -> Iterator[tuple[int, Board, bool, Move | None]]:
    for number, game in enumerate(read_games([file], variant, encoding), 1):
        census.count(game)
        if game.nodes or not game.errors:
            yield number, game.board(), game.inferred, game.nodes[0].move if game.nodes else None


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@click.option("--fen", help="Solve this position instead of a file.")
@moves_option
@variant_option(default=None)
@limit_options("1")
@threads_option()
@encoding_option
@json_option
def command(
    file: str | None,
    fen: str | None,
    moves: str | None,
    variant: Variant | None,
    threads: int,
    encoding: str | None,
    as_json: bool,
    limits: Limits,
) -> int:
    """Find the value of a position, or of each problem in FILE, and every key move."""
    if (file is None) == (fen is None and moves is None):
        raise click.UsageError("give either a FILE of problems or a position with --fen")
    census, reports = Census(warn), []
    for number, board, inferred, key in (
        _problems(file, variant, encoding, census) if file else [(0, *given_board(variant, fen, moves), None)]
    ):
        with Engine(board.variant, threads=threads) as engine:
            solution = solve(engine, board, limits or DEFAULT_LIMITS)
        suggestion = None if solution.proven else suggestion_for(board)
        if as_json:
            reports.append(
                ({"number": number} if file else {})
                | {"inferred": inferred}
                | _describe(board, solution, key, suggestion)
            )
            continue
        verdict, *rest = _lines(board, solution, key, suggestion)
        for line in (
            f"{f'{number}. ' * bool(file)}{board.fen()} ({board.variant}{', inferred' * inferred}): {verdict}",
            *rest,
        ):
            say(line)
    if as_json:
        print_json({"positions": len(reports), "problems": reports} if file else reports[0])
    return int(census.bad_games > 0)
