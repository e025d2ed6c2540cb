"""Analyses a file of games into files that can be resumed. Its memory does not grow with the file."""

import hashlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import islice

from engine import pdn
from engine._support.outputs import STANDARD_STREAM, Name, check_outputs
from engine._support.text import counted
from engine.coach.analysis import DEFAULT_HASH_MB, Analysis, PlayerSummary, analyse_games
from engine.coach.journal import Output, journal_of
from engine.coach.report import page_foot, page_game, page_head
from engine.coach.review import count_moves
from engine.pdn.census import Census
from engine.pdn.decoding import rereadable
from engine.search import Limits
from engine.variants import Variant, get_variant


def _steps(game: pdn.Game) -> int:
    return count_moves(game.nodes) or bool(game.tags.get("FEN") and not game.errors)


class FileAnalysis:
    """Opening it reads the games and claims the outputs, so that every error shows before the wait.

    `games` and `steps` are the work in all, and `done` the games that are finished, an interrupted run's included.
    `puzzles` holds the FENs of those written. The name `-` is standard input, or as an output goes to `echo`.
    """

    def __init__(
        self,
        file: Name,
        limits: Limits | None = None,
        *,
        output: Name | None = None,
        html: Name | None = None,
        puzzles: Name | None = None,
        overwrite: bool = False,
        variant: str | Variant | None = None,
        encoding: str | None = None,
        game: int | None = None,
        census: Census | None = None,
        echo: Callable[[bytes], object] = lambda data: sys.stdout.buffer.write(data),
    ) -> None:
        self._file, self._limits, self.census = os.fspath(file), Limits.of(limits), census or Census()
        self._variant, self._encoding, self._only = get_variant(variant) if variant else None, encoding, game
        names = [os.fspath(name) for name in (output, html, puzzles) if name]
        # Whether one that exists is to be gone on with, only its Output can tell.
        check_outputs([file], [*names, *map(journal_of, names)], may_exist=True)
        with ExitStack() as stack:
            is_piped = self._file == STANDARD_STREAM
            source = sys.stdin.buffer if is_piped else stack.enter_context(open(file, "rb"))
            self._stream = stack.enter_context(rereadable(source))
            self._start = self._stream.tell()
            self._survey()
            self._outputs = [
                stack.enter_context(closing(Output(os.fspath(name), self._fingerprint(), overwrite, echo, *parts)))
                for name, parts in (
                    (output, ("", lambda analysis, number: pdn.write_game(analysis.annotated()))),
                    (html, (html and page_head(), page_game, page_foot)),
                    (puzzles, ("", self._new_puzzles)),
                )
                if name
            ]
            self._seeks_puzzles = bool(puzzles)
            saved = self._outputs[-1].saved_reports() if puzzles and self._outputs[-1].done else ()
            self.puzzles: set[str] = {fen for report in saved for fen in (report or {}).get("puzzles", ())}
            self.close = stack.pop_all().close
        self._behind = min(self._outputs, key=lambda each: each.done, default=None)
        self.done = self._behind.done if self._behind else 0
        self.players: dict[str, PlayerSummary] = self._behind.players if self._behind else {}
        self.failures: list[OSError] = []

    def __enter__(self) -> "FileAnalysis":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def earlier_reports(self) -> Iterator[object]:
        """`analysis_json` of the games that are done. If their journal lacks that, `run` analyses them again."""
        if self._behind and self.done and all(self._behind.saved_reports()):
            return self._behind.saved_reports()
        self.done, self.players = 0, {}
        return iter(())

    def run(
        self,
        *,
        concurrency: int = 1,
        threads: int = 1,
        hash_mb: int = DEFAULT_HASH_MB,
        on_steps: Callable[[int], object] = lambda steps: None,
        on_game: Callable[[Analysis], object] | None = None,
    ) -> None:
        """Ctrl-C leaves outputs that can be read and resumed. If one output fails the other goes on, and then the
        first of the `failures` is raised."""
        first, waiting = self.done, deque[pdn.Game]()

        def unfinished() -> Iterator[pdn.Game]:
            for number, game in enumerate(self._read()):
                if number < first:
                    on_steps(_steps(game))
                else:
                    waiting.append(game)
                    yield game

        analyses = analyse_games(
            unfinished(),
            self._limits,
            concurrency=concurrency,
            threads=threads,
            hash_mb=hash_mb,
            on_move=lambda: on_steps(1),
            puzzles=self._seeks_puzzles,
        )
        try:
            with closing(analyses):
                for analysis in analyses:
                    is_in_turn = analysis.game is waiting[0]  # Ctrl-C hands over others too.
                    if is_in_turn:
                        waiting.popleft()
                    self._take(analysis, is_in_turn)
                    if on_game:
                        on_game(analysis)
                    elif self.failures and not self._outputs:
                        break
        except KeyboardInterrupt:
            if self.done:  # If nothing was judged, older outputs stay.
                self._finish()
            raise
        self._finish()
        if not self.failures:
            self._to_outputs(Output.forget_progress)
        if self.failures:
            raise self.failures[0]

    def _new_puzzles(self, analysis: Analysis, number: int) -> str:
        """A trap that recurs in a collection is set once."""
        fresh = [puzzle for puzzle in analysis.puzzles if puzzle.tags["FEN"] not in self.puzzles]
        self.puzzles.update(puzzle.tags["FEN"] for puzzle in fresh)
        return "".join(map(pdn.write_game, fresh))

    def _read(self) -> Iterator[pdn.Game]:
        self._stream.seek(self._start)
        games = pdn.read(self._stream, self._variant, encoding=self._encoding)
        return islice(games, self._only - 1, self._only) if self._only else games

    def _survey(self) -> None:
        self.games = self.steps = 0
        for game in self._read():
            if self._file == STANDARD_STREAM:
                game.errors, game.warnings = (
                    [each._replace(file="<stdin>") for each in found] for found in (game.errors, game.warnings)
                )
            self.census.count(game)
            self.games, self.steps = self.games + 1, self.steps + _steps(game)
        if not self.games:
            only, self._only = self._only, None
            if total := sum(1 for _ in self._read()):
                raise ValueError(f"there is no game {only}: {self._file} holds {counted(total, 'game')}")
            raise ValueError(f"{'standard input' if self._file == STANDARD_STREAM else self._file} holds no games")

    def _fingerprint(self) -> str:
        """Stored journals hold it, so what is hashed must keep this form."""
        limits = {name: value for name, value in self._limits._asdict().items() if value or name not in ("tc", "clock")}
        digest = hashlib.sha256(ascii((limits, str(self._variant), self._encoding, self._only)).encode())
        self._stream.seek(self._start)
        while chunk := self._stream.read(1 << 20):
            digest.update(chunk)
        return digest.hexdigest()

    def _take(self, analysis: Analysis, is_in_turn: bool) -> None:
        analysis.add_to(self.players)
        self.done += 1
        self._to_outputs(lambda output: output.add(analysis, self.done, is_in_turn))

    def _finish(self) -> None:
        self._to_outputs(lambda output: output.finish(self.players.values(), self.done))

    def _to_outputs(self, act: Callable[[Output], object]) -> None:
        for output in list(self._outputs):
            try:
                act(output)
            except BrokenPipeError:
                raise
            except OSError as error:
                self._outputs.remove(output)
                self.failures.append(OSError(error.errno, error.strerror, output.name))
