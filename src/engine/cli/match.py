from pathlib import Path
from typing import Any

import click

from engine._support.text import printable
from engine.cli.shared.common import json_option, print_json, progress_bar, progress_task, variant_option
from engine.cli.shared.match_options import game_options, parsed_option, take_limits
from engine.match import GameRecord, Match, MatchSettings, Sprt
from engine.match.report import describe_tally
from engine.match.settings import DEFAULT_GAMES, DEFAULT_LIMITS, MAX_GAMES
from engine.match.summary import score_line, summarise

_EXAMPLES = f"""\b
A SPEC describes an engine, in one quoted string of key=value words:
  name                        its name in the report
  cmd, dir                    its program and folder; without cmd it is Crownhead
  proto, host, port           uci, hub, hub1, checkerboard, or dxp and its address
  tc, movetime, depth, nodes  its own limits, which replace the match's
  level, option.NAME          its settings
With no limit at all, an engine has {DEFAULT_LIMITS.movetime} s a move.

\b
Examples:
  crownhead match --engine depth=8 --engine depth=4 --games 20 --pdn out.pdn
  crownhead match --variant international --tc 10+0.1 --sprt 0,5 \\
      --engine name=new --engine "name=Scan cmd='./scan hub' dir=scan"
"""


@click.command(epilog=_EXAMPLES)
@click.option("--engine", "engines", multiple=True, metavar="SPEC", help="An engine. Give two or more.")
@click.option("--each", default="", metavar="SPEC", help="Settings for every engine that does not have its own.")
@variant_option()
@click.option("--games", type=int, metavar="N", help=f"Games for each pairing.  [default: {DEFAULT_GAMES}]")
@click.option("--gauntlet", is_flag=True, help="The first engine plays each other one, instead of a round robin.")
@parsed_option(
    "--sprt",
    Sprt.parse,
    metavar="ELO0,ELO1",
    help="Play until it is clear which of two leads, in normalised Elo, fits better, as in 0,5.",
)
@game_options
@click.option("--restart", is_flag=True, help="Start the engines afresh for each game.")
@click.option("--pdn", type=click.Path(dir_okay=False, path_type=Path), help="Add each game to this file as it ends.")
@click.option("--resume", is_flag=True, help="Go on with the match in the PDN file.")
@click.option("--overwrite", is_flag=True, help="Replace the PDN file if it exists.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="Add each engine's lines to this file.")
@click.option("--by-opening", is_flag=True, help="Also list the results of each opening.")
@json_option
def command(as_json: bool, by_opening: bool, **options: Any) -> None:
    """Play a match or a tournament between engines, and report Elo with its error."""
    limits = take_limits(options)
    running = {key: options.pop(key) for key in ("pdn", "resume", "overwrite", "concurrency", "cluster", "log")}
    if running["pdn"] == Path("-"):
        raise click.UsageError("--pdn needs a file, since a match resumes from it; it cannot be standard output")
    match = Match(MatchSettings(limits=limits, **options))
    try:
        _play(match, running)
    except KeyboardInterrupt:
        _print_report(match.report(by_opening=by_opening), as_json)
        advice = "to go on, run the same command with --resume" + " in place of --overwrite" * running["overwrite"]
        click.echo(f"crownhead: {advice if running['pdn'] else 'only a match with --pdn can --resume'}", err=True)
        raise click.Abort from None
    _print_report(match.report(by_opening=by_opening), as_json)


def _print_report(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        click.echo(summarise(report))


def _play(match: Match, running: dict[str, Any]) -> None:
    open_ended = match.schedule.games_per_pairing == MAX_GAMES
    with progress_bar() as progress:
        show_progress = progress_task(progress, "games", None if open_ended else len(match.schedule))

        def show(record: GameRecord) -> None:
            if record.detail:
                heading = printable(f"Game {record.number}, {record.outcome.reason}: {record.detail}")
                progress.console.print("\n    ".join([heading, *record.dialogue]), soft_wrap=True)
            llr = f"  LLR {match.llr:.2f}" if match.settings.sprt else ""
            show_progress(match.standings.games, score_line(describe_tally(match.standings.totals[0])) + llr)

        def warn(warning: str) -> None:
            progress.console.print(printable(f"crownhead: warning: {warning}"), soft_wrap=True)

        match.play(on_game=show, on_warning=warn, **running)
