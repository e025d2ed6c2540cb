from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.common import Command, json_option, print_json, progress_bar, variant_option
from engine.jobs import MAX_WORKERS
from engine.match import DrawRule, GameRecord, Match, MatchSettings, ResignRule, Sprt
from engine.match.clock import CLOCK_MARGIN, MOVETIME_MARGIN
from engine.match.referee import UNTIMED_STALL_SECONDS
from engine.match.report import describe_tally
from engine.match.settings import DEFAULT_GAMES, DEFAULT_LIMITS, MAX_GAMES
from engine.match.summary import score_line, summarise
from engine.match.words import parse_words
from engine.protocols.player import STALL_SECONDS
from engine.protocols.spec import Limits, TimeControl
from engine.text import printable

_EXAMPLES = f"""\b
A SPEC is one quoted string of key=value words:
  name cmd proto dir host port tc movetime depth nodes level option.NAME
Without cmd it is Crownhead. Its limits replace the match's; with none at
all an engine has {DEFAULT_LIMITS.movetime} s a move.

\b
Examples:
  crownhead match --engine depth=8 --engine depth=4 --games 20 --pdn out.pdn
  crownhead match --variant international --tc 10+0.1 --sprt 0,5 \\
      --engine name=new --engine "name=Scan cmd='./scan hub' dir=scan"
"""


def _parsed_option(name: str, parse: Callable[[str], object], **options: Any) -> Callable[[Command], Command]:
    """An option whose text goes through `parse`. Its ValueError becomes a message that names the option."""

    def convert(context: click.Context, option: click.Parameter, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return click.option(name, callback=convert, **options)


@click.command(epilog=_EXAMPLES)
@click.option("--engine", "engines", multiple=True, metavar="SPEC", help="An engine. Give two or more.")
@variant_option()
@click.option("--games", type=int, metavar="N", help=f"Games for each pairing.  [default: {DEFAULT_GAMES}]")
@click.option("--gauntlet", is_flag=True, help="The first engine plays each other one, instead of a round robin.")
@_parsed_option("--sprt", Sprt.parse, metavar="ELO0,ELO1", help="Play until decided. Further keys: alpha beta model.")
@_parsed_option("--tc", TimeControl.parse, metavar="TC", help="A clock in seconds: 60, 10+0.1 or 40/60.")
@click.option("--movetime", type=float, metavar="S", help="Seconds a move.")
@click.option("--depth", type=int, metavar="N", help="Depth a move.")
@click.option("--nodes", type=int, metavar="N", help="Nodes a move.")
@click.option(
    "--margin",
    type=float,
    metavar="S",
    help=f"Time overrun allowed.  [default: {CLOCK_MARGIN} on a clock, {MOVETIME_MARGIN} on a move time]",
)
@click.option(
    "--stall-timeout",
    type=float,
    metavar="S",
    help="Silence beyond a move's time that is a stall."
    f"  [default: {STALL_SECONDS:g}, or {UNTIMED_STALL_SECONDS:g} for untimed moves]",
)
@click.option(
    "--start-timeout", default=MatchSettings.start_timeout, metavar="S", show_default=True, help="Time to get ready."
)
@click.option("--openings", multiple=True, metavar="SET|FILE", help="A built-in set, or a file of FENs, moves or PDN.")
@click.option("--seed", default=0, metavar="N", show_default=True, help="Decides the order of the openings.")
@click.option("--in-order", is_flag=True, help="Do not shuffle the openings.")
@_parsed_option(
    "--resign",
    partial(parse_words, ResignRule),
    metavar="SCORE,MOVES",
    help="Adjudicate a win when both engines agree on it, as in 400,4. A man is 100.",
)
@_parsed_option(
    "--draw",
    partial(parse_words, DrawRule),
    metavar="SCORE,MOVES,AFTER",
    help="Adjudicate a draw when both engines agree on it, as in 5,10,40.",
)
@click.option("--max-moves", type=int, metavar="N", help="Adjudicate a draw after so many moves by each side.")
@click.option("--endgames", is_flag=True, help="Adjudicate by the endgame databases.")
@click.option("--no-progress-moves", type=int, metavar="N", help="Replace the variant's count of idle moves to a draw.")
@click.option("--concurrency", type=click.IntRange(1, MAX_WORKERS), default=1, metavar="N", help="Games at once.")
@click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers, a game to a thread.")
@click.option("--pdn", type=click.Path(dir_okay=False, path_type=Path), help="Add each game to this file as it ends.")
@click.option("--resume", is_flag=True, help="Go on with the match in the PDN file.")
@click.option("--overwrite", is_flag=True, help="Replace the PDN file if it exists.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Play a match or a tournament between engines, and report Elo with its error."""
    limits = Limits(**{key: options.pop(key) for key in Limits._fields})
    running = {key: options.pop(key) for key in ("pdn", "resume", "overwrite", "concurrency", "cluster")}
    if running["pdn"] == Path("-"):
        raise click.UsageError("--pdn needs a file, since a match resumes from it; it cannot be standard output")
    match = Match(MatchSettings(limits=limits, **options))
    if match.schedule.warning:
        click.echo(f"crownhead: warning: {match.schedule.warning}", err=True)
    try:
        _play(match, running)
    except KeyboardInterrupt:
        _print_report(match, as_json)
        advice = "to go on, run the same command with --resume" + " in place of --overwrite" * running["overwrite"]
        click.echo(f"crownhead: {advice if running['pdn'] else 'only a match with --pdn can --resume'}", err=True)
        raise click.Abort from None
    _print_report(match, as_json)


def _print_report(match: Match, as_json: bool) -> None:
    if as_json:
        print_json(match.report())
    else:
        click.echo(summarise(match.report()))


def _play(match: Match, running: dict[str, Any]) -> None:
    with progress_bar() as progress:
        open_ended = match.schedule.games_per_pairing == MAX_GAMES
        task = progress.add_task("", total=None if open_ended else len(match.schedule))

        def show(record: GameRecord) -> None:
            if record.detail:
                heading = printable(f"Game {record.number}, {record.outcome.reason}: {record.detail}")
                progress.console.print("\n    ".join([heading, *record.dialogue]), soft_wrap=True)
            if not progress.disable:
                llr = f"  LLR {match.llr:.2f}" if match.settings.sprt else ""
                line = score_line(describe_tally(match.standings.totals[0])) + llr
                progress.update(task, completed=match.standings.games, description=line)

        match.play(on_game=show, **running)
