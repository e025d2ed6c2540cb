from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from engine._support.outputs import check_outputs
from engine._support.text import aligned, printable, shown
from engine.board import Board
from engine.cli.shared.common import (
    hash_option,
    json_option,
    limit_options,
    overwrite_option,
    print_json,
    threads_option,
    variant_option,
)
from engine.cli.shared.engines import engines_option, search_all
from engine.cli.shared.plots import plot_option, plotting
from engine.cli.shared.records import GAME_FILE, encoding_option, read_all, say
from engine.protocols.spec import EngineSpec
from engine.search import DEFAULT_LIMITS, Limits
from engine.variants import DEFAULT_VARIANT, VARIANTS, Variant
from engine.workbench import Attempt, Bench, bare_engine, bench_positions
from engine.workbench.bench import SIGNATURE_LIMITS


def _described(attempts: Sequence[Attempt]) -> dict[str, Any]:
    positions = [
        {"fen": each.board.fen(), "move": each.result and str(each.result.move), "fault": each.fault or None}
        | Bench.of([each])._asdict()
        for each in attempts
    ]
    return Bench.of(attempts)._asdict() | {"positions": positions}


def _print_variant(name: str, labels: Sequence[str], attempts: Sequence[Attempt]) -> None:
    def cells(bench: Bench) -> list[str]:
        speed = shown(bench.nodes, ","), f"{bench.seconds:.3f}", shown(bench.nps, ".2f", 1e-6)
        return [shown(bench.depth, ".4g"), *speed, shown(bench.branching, ".2f")]

    rows, total = [[name, "depth", "nodes", "seconds", "Mnodes/s", "branching", "move", "score"]], Bench.of(attempts)
    for label, each in zip(labels, attempts, strict=True):
        answer = (each.result.move, each.result.score) if each.result else ("-", "-")
        rows.append([label, *cells(Bench.of([each])), *map(str, answer)])
    times = ", ".join(f"{depth}: {1000 * seconds:.3g}" for depth, seconds in enumerate(total.time_to_depth, 1))
    click.echo("\n".join([*aligned([*rows, ["all", *cells(total), "", ""]]), f"Mean milliseconds to depth {times}\n"]))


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


def _show_engines(found: Mapping[str, Sequence[Attempt]], as_json: bool) -> None:
    engines = [{"name": name} | _described(attempts) for name, attempts in found.items()]
    if as_json:
        print_json({"positions": len(engines[0]["positions"]), "engines": engines})
    else:
        _print_engines(engines)


def _show_variants(found: Mapping[str, Sequence[Attempt]], labels: Mapping[str, Sequence[str]], as_json: bool) -> None:
    total = Bench.of(chain(*found.values()))
    if as_json:
        variants = {name: _described(attempts) for name, attempts in found.items()}
        for name, described in variants.items():
            for label, position in zip(labels[name], described["positions"], strict=True):
                position["phase"] = label
        print_json(total._asdict() | {"variants": variants})
        return
    for name, attempts in found.items():
        _print_variant(name, labels[name], attempts)
    click.echo(f"{total.nodes} nodes in {total.seconds:.2f} s, {total.nps} nodes/s")


@click.command()
@variant_option(None, "all, or with --engine its protocol's own")
@limit_options(f"--depth {SIGNATURE_LIMITS.depth}")
@threads_option()
@hash_option(16)
@engines_option("An engine to measure, as in `match`. Give any number. Each gets a second a position by default.")
@click.option("--positions", "file", type=GAME_FILE, help="A file of FENs or games, instead of the built-in positions.")
@encoding_option
@plot_option("Draw depth against time in this file.")
@overwrite_option
@json_option
def command(
    variant: Variant | None,
    limits: Limits,
    threads: int,
    hash_mb: int,
    engines: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    plot: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Measure the depth and speed of Crownhead, or of any engines side by side."""
    check_outputs([file], [plot], may_exist=overwrite)
    is_comparison = bool(engines or limits.nodes)
    limits = limits or (DEFAULT_LIMITS if is_comparison else SIGNATURE_LIMITS)
    if is_comparison:
        context = click.get_current_context()
        if any(context.get_parameter_source(name) is not ParameterSource.DEFAULT for name in ("threads", "hash_mb")):
            raise click.UsageError(
                "with --engine or --nodes, set threads and hash in a SPEC, as in --engine option.Threads=2"
            )
        specs = [EngineSpec.parse(text) for text in engines or [""]]
        variants = [variant or next((spec.usual_variant for spec in specs if spec.protocol), DEFAULT_VARIANT)]
    else:
        specs, variants = [bare_engine(threads, hash_mb)], [variant] if variant else list(VARIANTS.values())
    named = _read_positions(file, variant, encoding) if file else [*chain(*map(bench_positions, variants))]
    found = search_all(specs, [board for _, board in named], limits)
    if is_comparison:
        _show_engines(found, as_json)
    else:
        (ours,), found, labels = found.values(), defaultdict(list), defaultdict(list)
        for (label, board), attempt in zip(named, ours, strict=True):
            found[board.variant.name].append(attempt)
            labels[board.variant.name].append(label)
        _show_variants(found, labels, as_json)
        if threads == 1 and not (limits.movetime or as_json):
            click.echo(f"Signature: {Bench.of(ours).nodes}")
    if plot:
        _plot(plot, {name: Bench.of(attempts).time_to_depth for name, attempts in found.items()})
