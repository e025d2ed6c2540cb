"""`analyse FILE`."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

import click

from engine._support.outputs import STANDARD_STREAM, check_outputs
from engine._support.text import aligned, counted
from engine._support.threads import all_threads
from engine.cli.shared.common import Interrupted, ending_gently, progress_bar
from engine.cli.shared.records import say, warn
from engine.coach import Analysis, FileAnalysis, JudgedMove
from engine.coach.export import analysis_json
from engine.coach.journal import journal_of
from engine.coach.report import SUMMARY_COLUMNS, summary_row
from engine.pdn.census import Census
from engine.search import Limits

_NAME_WIDTH = 40


def _marks(moves: Iterable[JudgedMove], place: str = "") -> Iterator[str]:
    for move in moves:
        if move.judgement.mark:
            yield f"{place}{move.text} {move.judgement.reason}"
        for line in filter(None, move.variations):
            yield from _marks(line, f"In the variation {line[0].text.rstrip('?!')}: ")


def analyse_file(
    file: str, limits: Limits, threads: int, hash_mb: int, concurrency: int | None, as_json: bool, **options: Any
) -> int:
    if not (options["output"] or options["html"] or options["puzzles"] or as_json):
        options["output"] = STANDARD_STREAM
    names = [name for name in (options["output"], options["html"], options["puzzles"]) if name]
    check_outputs([file], [*names, *map(journal_of, names), *[STANDARD_STREAM] * as_json], may_exist=True)
    concurrency = concurrency or max(1, all_threads() // threads)
    progress, remarks, is_interrupted = progress_bar(), [], False

    def echo(data: bytes) -> None:
        progress.stop()  # Or the bar would be drawn over a game that goes to the same terminal.
        click.echo(data, nl=False)
        progress.start()

    def report(game: object) -> None:
        spool.write(", " * bool(spool.tell()) + json.dumps(game, allow_nan=False))

    def take(analysis: Analysis) -> None:
        if as_json:
            report(analysis_json(analysis))
        elif STANDARD_STREAM not in names:
            remarks.extend([f"Opening: {analysis.opening}"] * bool(analysis.opening))
            remarks.extend([*_marks(analysis.moves), *filter(None, [analysis.conclusion]), *analysis.line_texts()])

    with ending_gently(), ExitStack() as stack:
        census = Census(None if as_json else warn)
        job = stack.enter_context(FileAnalysis(file, limits, census=census, echo=echo, **options))
        if as_json:
            spool = stack.enter_context(tempfile.TemporaryFile("w+"))
            for game in job.earlier_reports():
                report(game)
        if job.done:
            warn(f"Going on after {job.done:,} of {counted(job.games, 'game')}.")
        task = progress.add_task(f"moves of {counted(job.games, 'game')}", total=job.steps)
        try:
            with progress:
                job.run(
                    concurrency=concurrency,
                    threads=threads,
                    hash_mb=hash_mb,
                    on_steps=lambda steps: progress.advance(task, steps),
                    on_game=take if as_json or job.games == 1 else None,
                )
        except KeyboardInterrupt:
            if not job.done:
                raise
            is_interrupted = True
        except OSError as error:
            if error not in job.failures:
                raise
        if as_json:
            _print_json(job, spool)
        else:
            rows = [(name[:_NAME_WIDTH], *counts) for name, *counts in map(summary_row, job.players.values())]
            puzzles = [f"Found {counted(len(job.puzzles), 'puzzle')}."] if options["puzzles"] else []
            for line in (*remarks, *(aligned([SUMMARY_COLUMNS, *rows]) if rows else ()), census.summary(), *puzzles):
                say(line, err=STANDARD_STREAM in names)
    for failure in job.failures:
        warn(f"crownhead: {failure.filename}: {failure.strerror}")
    if is_interrupted:
        places = " and ".join(name for name in names if name != STANDARD_STREAM)
        kept = f"kept the analysis of {job.done:,} of {job.games:,} games in {places or 'the output'}"
        raise Interrupted(kept + "; to go on, run the command again" * bool(places))
    return int(bool(job.failures or census.bad_games))


def _print_json(job: FileAnalysis, games: IO[str]) -> None:
    summaries = [vars(player) | {"mean_loss": player.mean_loss} for player in job.players.values()]
    report = job.census.report() | {"finished": job.done == job.games, "players": summaries}
    report["puzzles"] = len(job.puzzles)
    sys.stdout.write(json.dumps(report).removesuffix("}") + ', "analyses": [')
    games.seek(0)
    shutil.copyfileobj(games, sys.stdout)
    click.echo("]}")
