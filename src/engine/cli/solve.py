from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import click

from engine._board import Move
from engine._support.threads import all_threads
from engine.board import Board
from engine.cli.shared.common import json_option, limit_options, print_json, threads_option, variant_option
from engine.cli.shared.positions import (
    board_in,
    check_place,
    given_board,
    has_one_source,
    moves_option,
    nth_game,
    place_options,
)
from engine.cli.shared.records import GAME_FILE, encoding_option, read_games, say, warn
from engine.endgame.suggestions import suggestion_for
from engine.pdn import Game
from engine.pdn.census import Census
from engine.pdn.writer import line_text
from engine.search import Engine, Limits
from engine.solver import VERDICTS, Solution, check_problem, solve
from engine.variants import Variant


def _describe(board: Board, solution: Solution, given: Move | None = None) -> dict[str, Any]:
    lines = [
        {"pv": list(map(str, line.pv)), "score": line.score.value, "win_in": line.score.win_in}
        for line in solution.keys
    ]
    keys = [str(line.move) for line in solution.keys]
    found = {"value": solution.value, "proven": solution.proven, "keys": keys, "lines": lines}
    suggestion = None if solution.proven else suggestion_for(board)
    found |= {"suggestion": suggestion} if suggestion else {}
    return {"variant": board.variant.name, "fen": board.fen(), **found} | ({"given": str(given)} if given else {})


def _show(board: Board, number: int, solution: Solution, report: dict[str, Any], label: str = "") -> None:
    value, keys = solution.value, solution.keys
    inferred, suggestion = report["inferred"], report.get("suggestion")
    if value == "unknown":
        found = f"unknown{'' if suggestion else ', so give it more time'}. {board.turn}'s best line so far:"
    else:
        several = f", by {len(keys)} different moves" if len(keys) > 1 and value != "loss" else ""
        found = f"a {value} for {board.turn}, {'proven' if solution.proven else 'not proven'}{several}"
    say(f"{label}{board.fen()} ({board.variant}{', inferred' * inferred}): {found}")
    for line in keys if value in ("win", "draw") else solution.lines[:1]:
        say(f"{line.score!s:>12}  {line_text(board, line.pv, number)}")
    if suggestion:
        say(suggestion)


def _check_problems(
    games: Iterable[tuple[int, Game]], threads: int, limits: Limits, as_json: bool, census: Census
) -> Iterator[dict[str, Any]]:
    for number, game in games:
        census.count(game)
        if game.errors and not game.nodes:
            continue
        with Engine(game.variant, threads=threads) as engine:
            verdict, reason, solution = check_problem(engine, game, limits)
        report = {"number": number, "inferred": game.inferred, "verdict": verdict, "reason": reason}
        report |= _describe(game.board(), solution, next(iter(game.moves), None))
        if not as_json:
            _show(game.board(), game.first_number, solution, report, f"{number}. ")
            say(f"{verdict:>12}  {reason}")
        yield report


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@click.option("--fen", metavar="FEN", help="Solve this position instead of a file.")
@moves_option
@place_options("Check only the file's Nth problem, or take --move from its Nth game.")
@variant_option(default=None)
@limit_options("1")
@threads_option(all_threads())
@encoding_option
@json_option
def command(
    file: str | None,
    fen: str | None,
    moves: str | None,
    game: int | None,
    move: str | None,
    variant: Variant | None,
    threads: int,
    encoding: str | None,
    as_json: bool,
    limits: Limits,
) -> int:
    """Prove the value of a position and find every key move, or check each problem in FILE."""
    if not has_one_source(file, fen, moves, move):
        raise click.UsageError("give either a FILE of problems or a position with --fen")
    check_place(file, game, move)
    if file is None or move:
        if file:
            board, inferred, number = board_in(nth_game(file, game, variant, encoding), move, moves)
        else:
            board, inferred, number = given_board(variant, fen, moves)
        with Engine(board.variant, threads=threads) as engine:
            solution = solve(engine, board, limits)
        report = {"inferred": inferred} | _describe(board, solution)
        if as_json:
            print_json(report)
        else:
            _show(board, number, solution, report)
        return 0
    census = Census(warn)
    games = (
        [(game, nth_game(file, game, variant, encoding))]
        if game
        else enumerate(read_games([file], variant, encoding), 1)
    )
    reports = list(_check_problems(games, threads, limits, as_json, census))
    proven, counts = sum(each["proven"] for each in reports), Counter(each["verdict"] for each in reports)
    verdicts = {verdict: counts[verdict] for verdict in VERDICTS}
    if as_json:
        print_json({"positions": len(reports), "proven": proven, "verdicts": verdicts, "problems": reports})
    elif reports:
        tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items() if count)
        click.echo(f"\nValues proven: {proven} of {len(reports)}. Verdicts: {tally}.")
    return int(census.bad_games > 0)
