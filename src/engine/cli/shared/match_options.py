"""The options that say how games are played, which `match` and `tune` share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from engine.cli.shared.common import Command
from engine.cli.shared.numbers import Whole
from engine.cli.shared.records import encoding_option
from engine.jobs import MAX_WORKERS
from engine.match import DrawRule, MatchSettings, ResignRule
from engine.match.clock import CLOCK_MARGIN, MOVETIME_MARGIN
from engine.match.referee import UNTIMED_STALL_SECONDS
from engine.match.words import parse_words
from engine.protocols.player import STALL_SECONDS
from engine.search import Limits
from engine.search.limits import STANDING_LIMITS
from engine.timing import TimeControl


def parsed_option(name: str, parse: Callable[[str], object], **options: Any) -> Callable[[Command], Command]:
    """An option whose text goes through `parse`. Its ValueError becomes a message that names the option."""

    def convert(context: click.Context, option: click.Parameter, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return click.option(name, callback=convert, **options)


_OPTIONS = (
    parsed_option(
        "--tc",
        TimeControl.parse,
        metavar="TC",
        help="A clock in seconds: 60, 10+0.1 with an increment, or 40/60 for 40 moves.",
    ),
    click.option("--movetime", type=float, metavar="S", help="Seconds for each move."),
    click.option("--depth", type=int, metavar="N", help="Plies to search for each move."),
    click.option("--nodes", type=int, metavar="N", help="Nodes to search for each move."),
    click.option(
        "--margin",
        type=float,
        metavar="S",
        help="Seconds by which an engine may overstep its time."
        f"  [default: {CLOCK_MARGIN} on a clock, {MOVETIME_MARGIN} on a move time]",
    ),
    click.option(
        "--stall-timeout",
        type=float,
        metavar="S",
        help="Seconds of silence beyond a move's time that forfeit the game."
        f"  [default: {STALL_SECONDS:g}, or {UNTIMED_STALL_SECONDS:g} for untimed moves]",
    ),
    click.option(
        "--start-timeout",
        default=MatchSettings.start_timeout,
        metavar="S",
        show_default=True,
        help="Seconds that an engine may take to start.",
    ),
    click.option(
        "--openings", multiple=True, metavar="SET|FILE", help="A built-in set, or a file of FENs, moves or PDN."
    ),
    encoding_option,
    click.option("--seed", default=0, metavar="N", show_default=True, help="Decides the order of the openings."),
    click.option("--in-order", is_flag=True, help="Do not shuffle the openings."),
    click.option("--opening-plies", type=int, metavar="N", help="Use only so many plies of each opening."),
    click.option("--first-opening", default=1, metavar="N", help="Start at this place in the order of the openings."),
    parsed_option(
        "--resign",
        partial(parse_words, ResignRule),
        metavar="SCORE,MOVES",
        help="Adjudicate a win when both engines agree on it, as in 400,4. A man is 100.",
    ),
    parsed_option(
        "--draw",
        partial(parse_words, DrawRule),
        metavar="SCORE,MOVES,AFTER",
        help="Adjudicate a draw when both engines agree on it, as in 5,10,40.",
    ),
    click.option("--max-moves", type=int, metavar="N", help="Adjudicate a draw after so many moves by each side."),
    click.option("--endgames", is_flag=True, help="Adjudicate by your endgame tables."),
    click.option(
        "--no-progress-moves",
        type=int,
        metavar="N",
        help="Draw after so many moves with no capture and no move of a man.  [default: by the rules]",
    ),
    click.option("--ponder", is_flag=True, help="Let each engine think on the other's time."),
    click.option("--concurrency", type=Whole(1, MAX_WORKERS), default=1, help="Games at a time.  [default: 1]"),
    click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers, a game to a thread."),
)


def game_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def take_limits(options: dict[str, Any]) -> Limits:
    return Limits(**{key: options.pop(key) for key in STANDING_LIMITS})
