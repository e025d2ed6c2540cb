from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from engine._support.text import aligned, shown
from engine.board import Board
from engine.cli.shared.common import json_option, limit_options, print_json, variant_option
from engine.cli.shared.engines import engines_option, search_all
from engine.cli.shared.records import GAME_FILE, encoding_option, read_all, say
from engine.protocols.spec import EngineSpec
from engine.search import DEFAULT_LIMITS, Limits
from engine.variants import Variant
from engine.workbench import Attempt, Suite, Task

Problem = tuple[int, Board, Task]  # with its place in the file


def _problems(file: str, variant: Variant | None, encoding: str | None) -> Iterator[Problem]:
    for number, game in enumerate(read_all(file, variant, encoding), 1):
        if game.nodes:
            yield number, game.board(), Task.of(game)
        else:
            say(f"warning: left out {game.errors[0] if game.errors else f'game {number}, which has no move'}", err=True)


def _describe(name: str, problems: Sequence[Problem], attempts: Sequence[Attempt]) -> dict[str, Any]:
    suite = Suite.of(attempts, [task for _, _, task in problems])
    rows = [
        {"number": number, "fen": board.fen(), "key": str(task.keys[0]) if task.keys else None}
        | {"keys": list(map(str, task.keys)), "avoid": list(map(str, task.avoid)), "solved": found is not None}
        | {"move": attempt.result and str(attempt.result.move), "fault": attempt.fault or None}
        | {figure: found and getattr(found, figure) for figure in ("seconds", "depth", "nodes")}
        for (number, board, task), attempt, found in zip(problems, attempts, suite.solutions, strict=True)
    ]
    return {"name": name, "solved": suite.solved, "mean_seconds": suite.mean_seconds, "problems": rows}


def _table(engines: Sequence[Mapping[str, Any]]) -> list[str]:
    def cell(row: Mapping[str, Any]) -> str:
        depth = f", depth {row['depth']}" if row["depth"] else ""
        other = f", by {row['move']}" if row["move"] != row["key"] else ""
        return f"{row['seconds']:.3f} s{depth}{other}" if row["solved"] else f"no: {row['move'] or 'failed'}"

    rows = [["Problem", "Key", *(each["name"] for each in engines)]]
    for results in zip(*(each["problems"] for each in engines), strict=True):
        task = " or ".join(results[0]["keys"]) or "not " + " or ".join(results[0]["avoid"])
        rows.append([str(results[0]["number"]), task, *map(cell, results)])
    rows.append(["Solved", "", *(f"{each['solved']} of {len(each['problems'])}" for each in engines)])
    rows.append(["Mean seconds", "", *(shown(each["mean_seconds"], ".3f") for each in engines)])
    return aligned(rows)


@click.command()
@click.argument("file", type=GAME_FILE)
@engines_option("An engine, as in `match`. Give any number.  [default: Crownhead]")
@variant_option(default=None)
@limit_options("1")
@encoding_option
@json_option
def command(
    file: str, engines: tuple[str, ...], variant: Variant | None, limits: Limits, encoding: str | None, as_json: bool
) -> None:
    """Count how many of the problems in FILE each engine solves.

    FILE is PDN, or has a FEN and a move on each line. A problem's first move is its key.
    In `24-19 (23-18!)` both moves are keys, and `24-19?` is a move to avoid. Another move solves a problem if it is
    proven to win as fast as the key.
    """
    specs = [EngineSpec.parse(text) for text in engines or [""]]
    problems = list(_problems(file, variant, encoding))
    if not problems:
        raise ValueError(f"{file} holds no problem with a solution: give each position its first move")
    found = search_all(specs, [board for _, board, _ in problems], limits or DEFAULT_LIMITS)
    described = [_describe(name, problems, attempts) for name, attempts in found.items()]
    if as_json:
        print_json({"positions": len(problems), "solved": described[0]["solved"], "engines": described})
    else:
        click.echo("\n".join(_table(described)))
