"""What the commands that put several engines to the same positions share."""

from collections.abc import Callable, Sequence

import click

from engine.board import Board
from engine.cli.shared.common import Command, progress_bar, progress_task
from engine.cli.shared.records import say
from engine.match.settings import told_apart
from engine.protocols.spec import EngineSpec
from engine.search import Limits
from engine.workbench.searches import Attempt, attempts


def engines_option(description: str) -> Callable[[Command], Command]:
    return click.option("--engine", "engines", multiple=True, metavar="SPEC", help=description)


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
