import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from engine._alphabeta.worker import MAX_DEPTH, MAX_LINES
from engine.board import Board
from engine.cli.common import (
    Interrupted,
    console,
    json_option,
    print_json,
    progress_bar,
    threads_option,
    variant_option,
)
from engine.cli.records import (
    GAME_FILE,
    OUTPUT_FILE,
    STANDARD_STREAM,
    Census,
    check_outputs,
    counted,
    read_games,
    say,
    writing,
)
from engine.coach import Analysis, JudgedMove, PlayerSummary, analyse_games, html_report
from engine.coach.judge import DEFAULT_MOVETIME
from engine.coach.report import SUMMARY_COLUMNS, summary_row
from engine.jobs import usable_cores
from engine.limits import MAX_HASH_MB, MAX_THREADS
from engine.pdn import Game, write_game
from engine.pdn.inference import infer_board
from engine.pdn.writer import line_text
from engine.results import Line, SearchResult
from engine.search import Engine
from engine.variants import Variant

if TYPE_CHECKING:
    from rich.text import Text

_POSITION_SECONDS = 3.0
_POSITION_LINES = 3
_SHOWN_PLIES = 12
_NAME_WIDTH = 40


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@variant_option(default=None)
@click.option("--fen", help="Analyse this position instead of a file; `start` is the first position.")
@click.option(
    "--movetime",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=f"For each search. [default: {DEFAULT_MOVETIME} in a game, {_POSITION_SECONDS:g} for a position]",
)
@click.option("--depth", type=click.IntRange(1, MAX_DEPTH))
@click.option("--nodes", type=click.IntRange(min=1))
@threads_option()
@click.option("--hash", "hash_mb", type=click.IntRange(1, MAX_HASH_MB), default=64, show_default=True, metavar="MB")
@click.option(
    "--multipv", type=click.IntRange(1, MAX_LINES), help=f"Lines to show for a position. [default: {_POSITION_LINES}]"
)
@click.option("--infinite", is_flag=True, help="Analyse the position until Ctrl-C.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the annotated PDN here instead of to standard output.")
@click.option("--html", type=OUTPUT_FILE, help="Write a page with graphs and diagrams.")
@click.option("--game", type=click.IntRange(min=1), metavar="N", help="Analyse only the file's Nth game.")
@click.option("--concurrency", type=click.IntRange(1, MAX_THREADS), help="Games at a time. [default: one a core]")
@json_option
def command(file: str | None, fen: str | None, **options: Any) -> int:
    """Judge every move of the games in FILE, or show the best lines of a position."""
    if (file is None) == (fen is None):
        raise click.UsageError("give either a FILE of games or a position with --fen")
    unused = ("multipv", "infinite") if file else ("output", "html", "game", "concurrency")
    for name in unused:
        if options.pop(name):
            raise click.UsageError(f"--{name} is for {'a position, given with --fen' if file else 'a FILE of games'}")
    limits = {name: options.pop(name) for name in ("movetime", "depth", "nodes")}
    return _analyse_file(file, limits, **options) if file else _analyse_position(str(fen), limits, **options)


def _analyse_position(
    fen: str,
    limits: dict[str, Any],
    variant: Variant | None,
    threads: int,
    hash_mb: int,
    multipv: int | None,
    infinite: bool,
    as_json: bool,
) -> int:
    start = fen.strip().lower() in ("start", "startpos")
    board = Board(variant or "american", None if start else fen) if variant or start else infer_board(fen)
    if infinite and any(limits.values()):
        raise click.UsageError("--infinite takes no other limit")
    if not any(limits.values()):
        limits = {"depth": MAX_DEPTH} if infinite else {"movetime": _POSITION_SECONDS}
    inferred = not (variant or start)
    if not as_json:
        say(f"{board.variant.title}{' (inferred)' if inferred else ''}, {board.turn} to move")
    with Engine(board.variant, hash_mb, threads) as engine:
        result = _watch(engine, board, limits | {"multipv": multipv or _POSITION_LINES}, as_json)
    if as_json:
        report = {"variant": board.variant.name, "inferred": inferred, "fen": board.fen()}
        print_json(
            report
            | {"move": result.move and str(result.move), "depth": result.depth, "nodes": result.nodes}
            | {"seconds": result.seconds, "lines": [_line_json(line) for line in result.lines]}
        )
    elif not result.lines:
        say(f"{board.turn} has no legal move, and has lost.")
    return 0


def _watch(engine: Engine, board: Board, limits: dict[str, Any], quiet: bool) -> SearchResult:
    """Shows the lines as the depth grows: in place on a terminal, else one after another. Ctrl-C keeps the last."""
    from rich.live import Live

    live = Live(console=console(), auto_refresh=False) if sys.stdout.isatty() and not quiet else None
    latest: SearchResult | None = None

    def show(result: SearchResult) -> None:
        nonlocal latest
        previous, latest = latest, result
        if live:
            live.update(_cropped(_lines_text(board, result)), refresh=True)
        elif not quiet and (previous is None or (previous.depth, previous.lines) != (result.depth, result.lines)):
            click.echo(_lines_text(board, result))

    with live or nullcontext():
        try:
            result = engine.search(board, on_info=show, **limits)
        except KeyboardInterrupt:
            if latest is None:
                raise
            return latest
        if result.lines:  # An answer from a database comes with no iterations.
            show(result)
    return result


def _cropped(text: str) -> "Text":
    from rich.text import Text

    return Text(text, no_wrap=True, overflow="ellipsis")


def _lines_text(board: Board, result: SearchResult) -> str:
    rows = [
        f"{line.score!s:>11} {line.score.expected:4.0%}  {line_text(board, line.pv[:_SHOWN_PLIES])}"
        for line in result.lines
    ]
    return "\n".join([f"depth {result.depth}, {result.nodes:,} nodes, {result.seconds:.1f} s", *rows])


def _line_json(line: Line) -> dict[str, object]:
    score = line.score
    return {"pv": list(map(str, line.pv)), "score": score.value, "win_in": score.win_in, "expected": score.expected}


def _analyse_file(
    file: str,
    limits: dict[str, Any],
    variant: Variant | None,
    threads: int,
    hash_mb: int,
    output: str | None,
    html: str | None,
    game: int | None,
    concurrency: int | None,
    as_json: bool,
) -> int:
    if not (output or html or as_json):
        output = STANDARD_STREAM
    outputs = [name for name in (output, html) if name]
    check_outputs([file], outputs + [STANDARD_STREAM] * as_json)
    to_stderr = STANDARD_STREAM in outputs
    census = Census(as_json=as_json, err=True)
    games = _chosen_games(file, variant, game, census)
    concurrency = concurrency or max(1, min(MAX_THREADS, usable_cores()) // threads)
    players: dict[str, PlayerSummary] = {}
    kept, done = [], 0
    with ExitStack() as stack:
        write_pdn, write_html = (stack.enter_context(writing(name)) if name else None for name in (output, html))
        settings = limits | {"concurrency": concurrency, "threads": threads, "hash_mb": hash_mb}
        try:
            for analysis in stack.enter_context(closing(_with_progress(games, settings))):
                if write_pdn:
                    write_pdn(write_game(analysis.annotated()))
                if html or as_json or len(games) == 1:
                    kept.append(analysis)
                analysis.add_to(players)
                done += 1
        except KeyboardInterrupt:
            if not players:  # Nothing was judged, so older outputs stay.
                raise
        if write_html:
            write_html(html_report(kept))
    if as_json:
        summaries = [vars(player) | {"mean_loss": player.mean_loss} for player in players.values()]
        report = {"finished": done == len(games), "players": summaries, "analyses": list(map(_analysis_json, kept))}
        print_json(census.report() | report)
    else:
        for move in kept[0].moves if len(games) == 1 and not to_stderr else ():
            if move.judgement.mark:
                say(f"{move.text} {move.judgement.reason}")
        for row in _table(players):
            say(row, err=to_stderr)
        say(census.summary(), err=to_stderr)
    if done < len(games):
        places = " and ".join(name for name in outputs if name != STANDARD_STREAM) or "the output"
        raise Interrupted(f"kept the analysis of {done:,} of {len(games):,} games in {places}")
    return census.exit_status


def _chosen_games(file: str, variant: Variant | None, number: int | None, census: Census) -> list[Game]:
    """Reading is quick beside analysing, so every error shows before the wait, and the progress bar has a total."""
    games = list(islice(read_games([file], variant), number))
    if number and len(games) < number:
        raise click.UsageError(f"there is no game {number}: {file} holds {counted(len(games), 'game')}")
    games = games[-1:] if number else games
    for game in games:
        census.count(game)
    return games


def _with_progress(games: list[Game], settings: dict[str, Any]) -> Generator[Analysis, None, None]:
    with progress_bar() as progress:
        task = progress.add_task(f"moves of {counted(len(games), 'game')}", total=sum(len(g.nodes) for g in games))
        with closing(analyse_games(games, on_move=lambda: progress.advance(task), **settings)) as analyses:
            for analysis in analyses:
                progress.stop()  # Or the bar would be drawn over a game that goes to the same terminal.
                yield analysis
                progress.start()


def _table(players: dict[str, PlayerSummary]) -> Iterator[str]:
    from rich.cells import cell_len

    rows = [SUMMARY_COLUMNS, *map(summary_row, players.values())] if players else []
    width = min(_NAME_WIDTH, max((cell_len(row[0]) for row in rows), default=0))
    for name, *counts in rows:
        cells = (count.rjust(len(column)) for count, column in zip(counts, SUMMARY_COLUMNS[1:], strict=True))
        yield "  ".join([name + " " * (width - cell_len(name)), *cells])


def _analysis_json(analysis: Analysis) -> dict[str, object]:
    game = analysis.game
    moves = list(map(_move_json, analysis.moves))
    return {"variant": game.variant.name, "tags": game.tags, "moves": moves, "pdn": write_game(analysis.annotated())}


def _move_json(move: JudgedMove) -> dict[str, object]:
    judgement = move.judgement
    return {
        "number": move.number,
        "color": move.board.turn.name.lower(),
        "fen": move.board.fen(),
        "move": str(judgement.move),
        "mark": judgement.mark,
        "forced": judgement.forced,
        "loss": judgement.loss,
        "reason": judgement.reason,
        "played": _line_json(judgement.played),
        "best": _line_json(judgement.best),
    }
