"""`analyse FILE`. It holds only the games in hand, so its memory does not grow with the file."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import IO, Any

import click

from engine import pdn
from engine.cli.analyse_output import Output, is_resumable, journal_of
from engine.cli.analyse_position import line_json
from engine.cli.common import (
    Interrupted,
    ending_gently,
    progress_bar,
)
from engine.cli.records import (
    Census,
    counted,
    say,
)
from engine.coach import Analysis, JudgedMove, PlayerSummary, analyse_games
from engine.coach.report import SUMMARY_COLUMNS, page_foot, page_game, page_head, summary_row
from engine.jobs import usable_cores
from engine.limits import MAX_THREADS
from engine.outputs import STANDARD_STREAM, check_outputs
from engine.pdn import Game, write_game
from engine.pdn.decoding import rereadable
from engine.tables import aligned
from engine.variants import Variant

_NAME_WIDTH = 40


class _Source:
    """The chosen games, which can be read again and again."""

    def __init__(
        self, file: str, stream: IO[bytes], variant: Variant | None, encoding: str | None, only: int | None
    ) -> None:
        self._file, self._stream, self._variant, self._encoding, self._only = file, stream, variant, encoding, only
        self._start = stream.tell()
        self.games = self.steps = 0

    def __iter__(self) -> Iterator[Game]:
        self._stream.seek(self._start)
        games = pdn.read(self._stream, self._variant, encoding=self._encoding)
        return islice(games, self._only - 1, self._only) if self._only else games

    def survey(self, census: Census) -> None:
        """Reading is quick beside analysing, so every error shows before the wait, and the progress bar has a total."""
        for game in self:
            if self._file == STANDARD_STREAM:
                game.errors, game.warnings = (
                    [each._replace(file="<stdin>") for each in found] for found in (game.errors, game.warnings)
                )
            census.count(game)
            self.games, self.steps = self.games + 1, self.steps + _steps(game)
        if not self.games:
            only, self._only = self._only, None
            total = sum(1 for _ in self)
            if total:
                raise click.UsageError(f"there is no game {only}: {self._file} holds {counted(total, 'game')}")
            raise ValueError(f"{'standard input' if self._file == STANDARD_STREAM else self._file} holds no games")

    def fingerprint(self, limits: dict[str, Any]) -> str:
        self._stream.seek(self._start)
        digest = hashlib.sha256(ascii((limits, str(self._variant), self._encoding, self._only)).encode())
        while chunk := self._stream.read(1 << 20):
            digest.update(chunk)
        return digest.hexdigest()


def _steps(game: Game) -> int:
    return len(game.nodes) or bool(game.tags.get("FEN") and not game.errors)


def _rereadable(file: str, stack: ExitStack) -> IO[bytes]:
    stream = sys.stdin.buffer if file == STANDARD_STREAM else stack.enter_context(open(file, "rb"))  # noqa: SIM115
    return stack.enter_context(rereadable(stream))


def analyse_file(
    file: str,
    limits: dict[str, Any],
    variant: Variant | None,
    encoding: str | None,
    threads: int,
    hash_mb: int,
    output: str | None,
    html: str | None,
    game: int | None,
    concurrency: int | None,
    overwrite: bool,
    as_json: bool,
) -> int:
    if not (output or html or as_json):
        output = STANDARD_STREAM
    names = [name for name in (output, html) if name]
    journals = [journal_of(name) for name in names if name != STANDARD_STREAM and is_resumable(name)]
    # Whether one that exists is to be gone on with, only its Output can tell.
    check_outputs([file], names + journals + [STANDARD_STREAM] * as_json, may_exist=True)
    census, to_stderr = Census(as_json=as_json, err=True), STANDARD_STREAM in names
    concurrency = concurrency or max(1, min(MAX_THREADS, usable_cores()) // threads)
    with ending_gently(), ExitStack() as stack:
        source = _Source(file, _rereadable(file, stack), variant, encoding, game)
        source.survey(census)
        outputs = [
            stack.enter_context(closing(Output(name, source.fingerprint(limits), overwrite, *parts)))
            for name, parts in (
                (output, ("", lambda analysis, number: write_game(analysis.annotated()))),
                (html, (html and page_head(), page_game, page_foot)),
            )
            if name
        ]
        run = _Run(source, outputs, stack.enter_context(tempfile.TemporaryFile("w+")) if as_json else None)
        run.analyse(limits | {"concurrency": concurrency, "threads": threads, "hash_mb": hash_mb})
        if as_json:
            run.print_json(census)
        else:
            for line in (*(run.remarks if not to_stderr else ()), *_table(run.players.values()), census.summary()):
                say(line, err=to_stderr)
    for failure in run.failures:
        say(f"crownhead: {failure}", err=True)
    if run.is_interrupted:
        places = " and ".join(name for name in names if name != STANDARD_STREAM)
        kept = f"kept the analysis of {run.done:,} of {source.games:,} games in {places or 'the output'}"
        raise Interrupted(kept + "; to go on, run the command again" * bool(places))
    return 1 if run.failures else census.exit_status


class _Run:
    def __init__(self, source: _Source, outputs: list[Output], spool: IO[str] | None) -> None:
        self._source, self._outputs, self._spool = source, outputs, spool
        behind = min(outputs, key=lambda each: each.done, default=None)
        if spool and behind and behind.done:
            if all(behind.saved_reports()):
                for report in behind.saved_reports():
                    self._report(report)
            else:
                behind = None  # Those games are analysed again, for the report alone.
        self._first = self.done = behind.done if behind else 0
        self.players: dict[str, PlayerSummary] = behind.saved_players() if behind else {}
        self.remarks: list[str] = []
        self.failures: list[str] = []
        self.is_interrupted = False

    def analyse(self, settings: dict[str, Any]) -> None:
        if self._first:
            say(f"Going on after {self._first:,} of {counted(self._source.games, 'game')}.", err=True)
        try:
            self._take_all(settings)
        except KeyboardInterrupt:
            if not self.done:  # Nothing was judged, so older outputs stay.
                raise
            self.is_interrupted = True
        self._to_outputs(lambda output: output.finish(self.players.values(), self.done))
        if not (self.is_interrupted or self.failures):
            self._to_outputs(Output.forget_progress)

    def _take_all(self, settings: dict[str, Any]) -> None:
        waiting: deque[Game] = deque()
        with progress_bar() as progress:
            task = progress.add_task(f"moves of {counted(self._source.games, 'game')}", total=self._source.steps)

            def games() -> Iterator[Game]:
                for number, game in enumerate(self._source):
                    if number < self._first:
                        progress.advance(task, _steps(game))
                    else:
                        waiting.append(game)
                        yield game

            with closing(analyse_games(games(), on_move=lambda: progress.advance(task), **settings)) as analyses:
                for analysis in analyses:
                    progress.stop()  # Or the bar would be drawn over a game that goes to the same terminal.
                    is_in_turn = analysis.game is waiting[0]  # Ctrl-C hands over others too.
                    if is_in_turn:
                        waiting.popleft()
                    self._take(analysis, is_in_turn)
                    if self.failures and not (self._outputs or self._spool):
                        return
                    progress.start()

    def _take(self, analysis: Analysis, is_in_turn: bool) -> None:
        analysis.add_to(self.players)
        self.done += 1
        report = _analysis_json(analysis)
        self._to_outputs(lambda output: output.add(analysis, report, self.done, is_in_turn))
        self._report(report)
        if self._source.games == 1:
            marked = [f"{move.text} {move.judgement.reason}" for move in analysis.moves if move.judgement.mark]
            self.remarks = [f"Opening: {analysis.opening}"] * bool(analysis.opening) + marked + analysis.line_texts()

    def _report(self, report: object) -> None:
        if self._spool:
            self._spool.write(", " * bool(self._spool.tell()) + json.dumps(report, allow_nan=False))

    def _to_outputs(self, act: Callable[[Output], object]) -> None:
        """One that fails is dropped, and the other goes on."""
        for output in list(self._outputs):
            try:
                act(output)
            except BrokenPipeError:
                raise
            except OSError as error:
                self._outputs.remove(output)
                self.failures.append(f"{output.name}: {error.strerror}")

    def print_json(self, census: Census) -> None:
        assert self._spool
        summaries = [vars(player) | {"mean_loss": player.mean_loss} for player in self.players.values()]
        report = census.report() | {"finished": self.done == self._source.games, "players": summaries}
        sys.stdout.write(json.dumps(report).removesuffix("}") + ', "analyses": [')
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, sys.stdout)
        click.echo("]}")


def _table(players: Iterable[PlayerSummary]) -> list[str]:
    rows = [(name[:_NAME_WIDTH], *counts) for name, *counts in map(summary_row, players)]
    return aligned([SUMMARY_COLUMNS, *rows]) if rows else []


def _analysis_json(analysis: Analysis) -> dict[str, object]:
    game = analysis.game
    moves = list(map(_move_json, analysis.moves))
    found = {"moves": moves, "lines": list(map(line_json, analysis.lines)), "opening": analysis.opening}
    return {"variant": game.variant.name, "tags": game.tags, **found, "pdn": write_game(analysis.annotated())}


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
        "played": line_json(judgement.played),
        "best": line_json(judgement.best),
    }
