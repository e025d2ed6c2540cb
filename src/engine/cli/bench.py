from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, mean

import click

from engine.bench import DEFAULT_DEPTH, Run, run_bench
from engine.cli.common import console, json_option, print_json, progress_bar, threads_option, variant_option
from engine.errors import how_to_install
from engine.variants import VARIANTS, Variant

_PLOT_FORMATS = (".png", ".svg", ".pdf")


def _totals(runs: Sequence[Run]) -> dict[str, float]:
    nodes, seconds = sum(run.result.nodes for run in runs), sum(run.result.seconds for run in runs)
    return {
        "nodes": nodes,
        "seconds": seconds,
        "nps": round(nodes / seconds),
        "depth": mean(run.result.depth for run in runs),
        "branching": geometric_mean(run.branching for run in runs),
    }


def _time_to_depth(runs: Sequence[Run]) -> list[float]:
    """Mean seconds to finish each depth from 1, as far as most positions got. A solved one ends early."""
    reached = sorted(len(run.iterations) for run in runs)[(len(runs) - 1) // 2]
    counted = [run for run in runs if len(run.iterations) >= reached]
    return [mean(run.iterations[index].seconds for run in counted) for index in range(reached)]


def _summary(runs: Sequence[Run]) -> dict[str, object]:
    return {**_totals(runs), "time_to_depth": _time_to_depth(runs)}


def _print_table(variant: Variant, runs: Sequence[Run]) -> None:
    from rich.table import Column, Table

    numbers = (Column(name, justify="right") for name in ("depth", "nodes", "seconds", "Mnodes/s", "branching"))
    table = Table(variant.name, *numbers, "move", "score", box=None)
    for label, group in [*((run.phase, [run]) for run in runs), ("all", runs)]:
        total, result = _totals(group), group[0].result
        figures = "{depth:.4g} {nodes:,} {seconds:.3f} {0:.2f} {branching:.2f}".format(total["nps"] / 1e6, **total)
        table.add_row(label, *figures.split(), *((str(result.move), str(result.score)) if len(group) == 1 else ()))
    console().print(table)
    times = ", ".join(f"{depth}: {1000 * seconds:.3g}" for depth, seconds in enumerate(_time_to_depth(runs), 1))
    console().print(f"Mean milliseconds to depth {times}\n")


def _plot(path: Path, results: Mapping[Variant, Sequence[Run]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for variant, runs in results.items():
        times = _time_to_depth(runs)
        axes.plot(times, range(1, len(times) + 1), marker=".", label=variant.name)
    axes.set(xscale="log", xlabel="seconds, mean over the positions", ylabel="depth", title="Crownhead: time to depth")
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)


@click.command()
@variant_option(default=None)
@click.option("--depth", type=int, help=f"Search each position to this depth.  [default: {DEFAULT_DEPTH}]")
@click.option("--movetime", type=float, metavar="S", help="Search each position for so many seconds.")
@threads_option()
@click.option("--hash", "hash_mb", type=int, default=16, show_default=True, metavar="MB")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw depth against time in this file.")
@json_option
def command(
    variant: Variant | None,
    depth: int | None,
    movetime: float | None,
    threads: int,
    hash_mb: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Measure the search on fixed positions, of every variant unless one is named."""
    if movetime is not None and not movetime > 0:
        raise click.BadParameter("it must be above 0", param_hint="--movetime")
    if plot and plot.suffix.lower() not in _PLOT_FORMATS:
        raise click.BadParameter(f"the file's name must end in one of {', '.join(_PLOT_FORMATS)}", param_hint="--plot")
    if plot and not find_spec("matplotlib"):
        raise click.ClickException(f"--plot needs Matplotlib: {how_to_install('matplotlib')}")
    with progress_bar() as progress:
        results = {
            each: list(run_bench(each, depth=depth, movetime=movetime, threads=threads, hash_mb=hash_mb))
            for each in progress.track([variant] if variant else list(VARIANTS.values()), description="variants")
        }
    total = _totals([run for runs in results.values() for run in runs])
    if as_json:
        variants = {
            each.name: _summary(runs)
            | {"positions": [{"phase": run.phase, "fen": run.fen} | _summary([run]) for run in runs]}
            for each, runs in results.items()
        }
        print_json({**total, "variants": variants})
    else:
        for each, runs in results.items():
            _print_table(each, runs)
        click.echo(f"{total['nodes']} nodes in {total['seconds']:.2f} s, {total['nps']} nodes/s")
        if threads == 1 and movetime is None:
            click.echo(f"Signature: {total['nodes']}")
    if plot:
        _plot(plot, results)
