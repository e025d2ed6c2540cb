import shlex
from pathlib import Path
from typing import Any

import click

from engine._support.outputs import check_outputs
from engine._support.text import printable
from engine.cli.shared.common import json_option, print_json, progress_bar, progress_task, resumable, variant_option
from engine.cli.shared.match_options import game_options, take_limits
from engine.cli.shared.numbers import Real
from engine.cli.shared.plots import plot_option, plotting
from engine.cli.shared.records import say
from engine.match import MatchSettings
from engine.workbench.tuning import Parameter, Tuning, Verdict

_EXAMPLE = """\b
Example:
  crownhead tune --engine "cmd=./my-engine" --tc 5+0.05 --games 2000 \\
      --parameter KingValue=130,100,200 --state tune.jsonl --plot tune.png
"""


def _plot(path: Path, tuning: Tuning) -> None:
    with plotting(path, len(tuning.parameters), 2.0) as rows:
        for axes, values, (name, best) in zip(rows, zip(*tuning.path, strict=True), tuning.best().items(), strict=True):
            axes.plot(range(0, 2 * len(values), 2), values)
            axes.axhline(best, color="grey", linestyle="--")
            axes.set_title(f"{printable(name)}: {best}", loc="left")
        rows[-1].set_xlabel("games")


def _run(tuning: Tuning, running: dict[str, Any]) -> None:
    with progress_bar() as progress:
        show_progress = progress_task(progress, "games", 2 * tuning.pairs)

        has_warned = False

        def show(verdict: Verdict) -> None:
            nonlocal has_warned
            if verdict.overruns and not has_warned:
                has_warned = True
                progress.console.print("crownhead: warning: the engine goes past its limit of depth or nodes")
            for forfeit in verdict.forfeits:
                progress.console.print(printable(f"Pair {verdict.number + 1}, a forfeit: {forfeit}"), soft_wrap=True)
            values = zip(tuning.parameters, tuning.path[-1], strict=True)
            show_progress(tuning.games, " ".join(f"{each.name}={value:.4g}" for each, value in values))

        if not running["state"]:
            tuning.run(on_pair=show, **running)
            return
        with resumable(" with --resume"):
            tuning.run(on_pair=show, **running)


@click.command(epilog=_EXAMPLE)
@click.option("--engine", default="", metavar="SPEC", help="The engine, as in `match`.  [default: Crownhead]")
@click.option(
    "--parameter",
    "parameters",
    multiple=True,
    required=True,
    metavar="NAME=START,MIN,MAX[,CHANGE]",
    help="An option to tune; whole numbers keep it whole. CHANGE is how far up and down it is tried.",
)
@variant_option()
@click.option("--games", default=1000, show_default=True, metavar="N", help="How many games to play in all.")
@click.option(
    "--rate",
    type=Real("R", 1e-6, 1),
    help="How far a won pair moves an option in the end, as a share of CHANGE.  [default: by --games]",
)
@game_options
@click.option("--state", type=click.Path(dir_okay=False, path_type=Path), help="Keep each pair's result in this file.")
@click.option("--resume", is_flag=True, help="Go on with the tuning in the state file.")
@click.option("--overwrite", is_flag=True, help="Replace the state file and the plot if they exist.")
@plot_option("Draw each parameter's path in this file.")
@json_option
def command(
    engine: str, parameters: tuple[str, ...], rate: float | None, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """Tune an engine's options by SPSA, in pairs of games against itself."""
    limits = take_limits(options)
    running = {key: options.pop(key) for key in ("state", "resume", "overwrite", "concurrency", "cluster")}
    tuning = Tuning(MatchSettings([engine] * 2, limits=limits, **options), list(map(Parameter.parse, parameters)), rate)
    check_outputs(
        [*tuning.settings.input_files, running["state"]], [plot], may_exist=running["overwrite"] or running["resume"]
    )
    _run(tuning, running)
    best = tuning.best()
    pasted = " ".join(shlex.quote(f"option.{name}={value}") for name, value in best.items())
    if as_json:
        print_json({"games": tuning.games, "parameters": best, "options": pasted})
    else:
        say(f"After {tuning.games:,} games; confirm them with a match against the old values:")
        say(pasted)
    if plot:
        _plot(plot, tuning)
