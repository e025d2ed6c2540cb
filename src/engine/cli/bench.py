from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import click
from click.core import ParameterSource

from engine.bench import DEFAULT_DEPTH, Run, positions, run_bench
from engine.board import Board
from engine.cli.common import (
    console,
    json_option,
    overwrite_option,
    print_json,
    progress_bar,
    threads_option,
    variant_option,
)
from engine.cli.engines import engines_option, limits_of, nodes_option, search_all
from engine.cli.plots import plot_option, plotting
from engine.cli.records import GAME_FILE, encoding_option, read_all, say
from engine.outputs import check_outputs
from engine.protocols.spec import EngineSpec, Limits
from engine.tables import aligned, shown
from engine.text import printable
from engine.variants import DEFAULT_VARIANT, VARIANTS, Variant
from engine.workbench.searches import Attempt


def _totals(runs: Sequence[Run]) -> dict[str, float]:
    nodes, seconds = sum(run.result.nodes for run in runs), sum(run.result.seconds for run in runs)
    return {
        "nodes": nodes,
        "seconds": seconds,
        "nps": round(nodes / seconds),
        "depth": mean(run.result.depth for run in runs),
        "branching": geometric_mean(run.branching for run in runs),
    }


def _mean_times(searches: Sequence[Sequence[float]]) -> list[float]:
    """Mean seconds to finish each depth from 1, as far as most positions got. A solved one ends early."""
    reached = sorted(map(len, searches))[(len(searches) - 1) // 2] if searches else 0
    return [mean(times[index] for times in searches if len(times) >= reached) for index in range(reached)]


def _time_to_depth(runs: Sequence[Run]) -> list[float]:
    return _mean_times([[each.seconds for each in run.iterations] for run in runs])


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


def _plot(path: Path, times: Mapping[str, Sequence[float]]) -> None:
    with plotting(path) as (axes,):
        lines = [axes.plot(seconds, range(1, len(seconds) + 1), marker=".")[0] for seconds in times.values()]
        axes.set(xscale="log", xlabel="seconds, mean over the positions", ylabel="depth", title="Time to depth")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.yaxis.get_major_locator().set_params(integer=True)
        axes.legend(lines, list(map(printable, times)))


def _read_positions(file: str, variant: Variant | None, encoding: str | None) -> list[tuple[str, Board]]:
    """A game's set-up position if it has one, and otherwise its last."""
    boards = []
    for number, game in enumerate(read_all(file, variant, encoding), 1):
        if game.errors:
            raise ValueError(str(game.errors[0]))
        board = game.board() if game.tags.get("FEN") else game.end_board()
        if board.legal_moves:
            boards.append((str(number), board))
        else:
            say(f"warning: left out position {number}, which has no legal move", err=True)
    if not boards:
        raise ValueError(f"{file} holds no position with a legal move")
    return boards


def _describe_engine(name: str, boards: Sequence[Board], attempts: Sequence[Attempt]) -> dict[str, Any]:
    """A proven result is searched to any depth in no time, so it counts towards the depth only if all are."""
    done = [each for each in attempts if each.result]
    results = [each.result for each in done if each.result]
    unproven = [
        each for each in done if each.result and not (each.result.score and each.result.score.is_decisive)
    ] or done
    depths = [each.result.depth for each in unproven if each.result and each.result.depth]
    counted = [each for each in results if each.nodes]
    nodes, counted_seconds = sum(each.nodes or 0 for each in counted), sum(each.seconds for each in counted)
    return {
        "name": name,
        "nodes": nodes or None,
        "seconds": sum(each.seconds for each in results),
        "nps": round(nodes / counted_seconds) if counted_seconds else None,
        "depth": mean(depths) if depths else None,
        "failures": len(attempts) - len(results),
        "time_to_depth": _mean_times([list(each.seconds_to_depth().values()) for each in unproven]),
        "positions": [
            {"fen": board.fen(), "move": each.result and str(each.result.move), "fault": each.fault or None}
            | {figure: each.result and getattr(each.result, figure) for figure in ("nodes", "seconds", "depth")}
            for board, each in zip(boards, attempts, strict=True)
        ],
    }


def _print_engines(engines: Sequence[Mapping[str, Any]]) -> None:
    deepest = max(len(each["time_to_depth"]) for each in engines)
    shared = min(len(each["time_to_depth"]) or deepest for each in engines)
    depths = sorted({shared // 2, shared, deepest} - {0})
    rows = [["Engine", "Depth", "Nodes", "Seconds", "Mnodes/s", *(f"ms to depth {depth}" for depth in depths)]]
    for each in engines:
        figures = shown(each["depth"], ".1f"), shown(each["nodes"], ","), f"{each['seconds']:.3f}"
        times = dict(enumerate(each["time_to_depth"], 1))
        reached = [shown(times.get(depth), ".1f", 1000) for depth in depths]
        rows.append([each["name"], *figures, shown(each["nps"], ".2f", 1e-6), *reached])
    click.echo("\n".join(aligned(rows)))


def _bench_engines(
    specs: Sequence[EngineSpec], boards: Sequence[Board], limits: Limits, plot: Path | None, as_json: bool
) -> None:
    engines = [_describe_engine(name, boards, found) for name, found in search_all(specs, boards, limits).items()]
    if as_json:
        print_json({"positions": len(boards), "engines": engines})
    else:
        _print_engines(engines)
    if plot:
        _plot(plot, {each["name"]: each["time_to_depth"] for each in engines})


@click.command()
@variant_option(default=None)
@click.option("--depth", type=int, help=f"Search each position to this depth.  [default: {DEFAULT_DEPTH}]")
@click.option("--movetime", type=float, metavar="S", help="Search each position for so many seconds.")
@nodes_option
@threads_option()
@click.option("--hash", "hash_mb", type=int, default=16, show_default=True, metavar="MB")
@engines_option("Compare these engines, as in `match`, at a second a position unless told otherwise.")
@click.option("--positions", "file", type=GAME_FILE, help="A file of FENs or games, instead of the built-in positions.")
@encoding_option
@plot_option("Draw depth against time in this file.")
@overwrite_option
@json_option
def command(
    variant: Variant | None,
    depth: int | None,
    movetime: float | None,
    nodes: int | None,
    threads: int,
    hash_mb: int,
    engines: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    plot: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Measure depth and speed on fixed positions: ours in every variant, or any engines' side by side."""
    check_outputs([file], [plot], may_exist=overwrite)
    limits = limits_of(movetime, depth, nodes)
    named = _read_positions(file, variant, encoding) if file else []
    if engines or nodes:
        context = click.get_current_context()
        if any(context.get_parameter_source(name) is not ParameterSource.DEFAULT for name in ("threads", "hash_mb")):
            raise click.UsageError("with --engine or --nodes, set threads and hash in a SPEC, as in option.Threads=2")
        specs = [EngineSpec.parse(text) for text in engines or [""]]
        variant = variant or next((spec.usual_variant for spec in specs if spec.protocol), DEFAULT_VARIANT)
        boards = [board for _, board in named] or [Board(variant, fen) for _, fen in positions(variant)]
        _bench_engines(specs, boards, limits, plot, as_json)
        return
    variants = list(dict.fromkeys(board.variant for _, board in named)) or (
        [variant] if variant else list(VARIANTS.values())
    )
    results = {}
    with progress_bar() as progress:
        for each in progress.track(variants, description="variants"):
            own = [(name, board) for name, board in named if board.variant is each]
            results[each] = list(
                run_bench(each, depth=depth, movetime=movetime, threads=threads, hash_mb=hash_mb, boards=own)
            )
    total = _totals([run for runs in results.values() for run in runs])
    if as_json:
        described = {
            each.name: _summary(runs)
            | {"positions": [{"phase": run.phase, "fen": run.fen} | _summary([run]) for run in runs]}
            for each, runs in results.items()
        }
        print_json({**total, "variants": described})
    else:
        for each, runs in results.items():
            _print_table(each, runs)
        click.echo(f"{total['nodes']} nodes in {total['seconds']:.2f} s, {total['nps']} nodes/s")
        if threads == 1 and movetime is None:
            click.echo(f"Signature: {total['nodes']}")
    if plot:
        _plot(plot, {each.name: _time_to_depth(runs) for each, runs in results.items()})
