"""What the commands that put several engines to the same positions share."""

from collections.abc import Callable, Sequence

import click

from engine._alphabeta.worker import MAX_DEPTH
from engine.board import Board
from engine.cli.common import Command, progress_bar, progress_task
from engine.cli.records import say
from engine.limits import check_range, check_seconds
from engine.match.settings import told_apart
from engine.protocols.numbers import MAX_COUNT
from engine.protocols.spec import EngineSpec, Limits
from engine.search import DEFAULT_MOVETIME
from engine.workbench.searches import Attempt, attempts

nodes_option = click.option("--nodes", type=click.IntRange(1, MAX_COUNT), metavar="N", help="Nodes for each position.")


def engines_option(description: str) -> Callable[[Command], Command]:
    return click.option("--engine", "engines", multiple=True, metavar="SPEC", help=description)


def limits_of(movetime: float | None, depth: int | None, nodes: int | None) -> Limits:
    if movetime is not None and check_seconds("--movetime", movetime) <= 0:
        raise click.BadParameter("it must be above 0", param_hint="--movetime")
    if depth is not None:
        check_range("depth", depth, 1, MAX_DEPTH)
    return Limits(movetime, depth, nodes) or Limits(DEFAULT_MOVETIME)


def search_all(specs: Sequence[EngineSpec], boards: Sequence[Board], limits: Limits) -> dict[str, list[Attempt]]:
    """By each engine's name. They take turns, so that none is timed beside another."""
    found: list[list[Attempt]] = []
    with progress_bar() as progress:
        show = progress_task(progress, "searches", len(specs) * len(boards))
        for spec in specs:
            found.append([])
            for attempt in attempts(spec, boards, limits):
                found[-1].append(attempt)
                if attempt.fault:
                    say(f"position {len(found[-1])}: {attempt.fault}", err=True)
                elif attempt.result and any(attempt.result.overruns(spec.limits or limits)):
                    say(f"warning: position {len(found[-1])}: {attempt.engine} went past its limit", err=True)
                show(sum(map(len, found)), attempt.engine)
    return dict(zip(told_apart([each[0].engine for each in found]), found, strict=True))
