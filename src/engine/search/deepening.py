"""One search from start to finish: iterative deepening, helper threads, time and pondering."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine._alphabeta.table import TranspositionTable
from engine._alphabeta.worker import Control, Worker
from engine._board import Move
from engine._support.threads import SIGNAL_POLL_SECONDS
from engine.results import Line, Score, SearchResult
from engine.search.budget import Budget

Listener = Callable[[SearchResult], object]
Patience = Callable[[int], bool]  # whether to go on with the tables: 0 to build, 1 to measure, or a proof's probes
LookUp = Callable[[Patience], SearchResult | None]
Continuation = Callable[[Line, Patience], Line]
_SHARE_FOR_CONTINUING = 0.05  # of a timed search
_FORCED_MOVE_DEPTH = 6  # enough for a score and a move to ponder on
_PROOF_MARGIN = 4  # plies searched beyond a proven end, in case reductions hid a faster one


class Plan(NamedTuple):
    """What to search and when to stop."""

    moves: list[Move]
    depth: int
    budget: Budget | None
    line_count: int
    infinite: bool
    ponder: bool
    conclude: Callable[[SearchResult], SearchResult]  # has the last word on the move
    known: SearchResult | None = None  # an answer that needs no search
    look_up: LookUp | None = None  # one from tables, which may have to be built first
    probes: int = 0  # the most for a proof from them, unless there is a time limit
    is_forced: bool = False  # the only move in a game, where the value is not worth any time
    continuation: Continuation | None = None  # takes a line on through the tables


class Search:
    """A search in progress, from `Engine.start`. Any thread may stop it or wait for it."""

    def __init__(
        self,
        plan: Plan,
        workers: Sequence[Worker],
        table: TranspositionTable,
        control: Control,
        on_info: Listener | None,
    ) -> None:
        self._plan, self._workers, self._table, self._control, self._on_info = plan, workers, table, control, on_info
        self._started = time.perf_counter()
        self._on_clock = self._is_stopped = False
        self._may_answer = threading.Event()
        self._finished = threading.Event()
        self._runner: threading.Thread | None = None
        self._outcome: SearchResult | BaseException | None = None
        self._continued: dict[tuple[Move, ...], tuple[Move, ...]] = {}
        self._continuing_seconds = 0.0
        if not plan.ponder:
            self.ponderhit()

    def stop(self) -> None:
        """Ends the search as soon as possible. It still gives its best move."""
        self._is_stopped = True
        self._control.stop()
        self._may_answer.set()

    def ponderhit(self) -> None:
        """The expected move was played: the clock runs from now."""
        budget = self._plan.budget
        if self._plan.infinite or self._on_clock:
            return
        self._on_clock = True
        if budget:
            # On a clock, time spent pondering counts towards the target. A fixed move time starts now.
            pondered = time.perf_counter() - self._started if self._plan.ponder else 0
            ready = budget.is_flexible and pondered > budget.target
            self._control.stop_after(0 if ready or (self._plan.ponder and self._plan.is_forced) else budget.limit)
        self._may_answer.set()

    @property
    def done(self) -> bool:
        return self._finished.is_set()

    def wait(self) -> SearchResult:
        """Blocks until the search ends. Ctrl-C stops it."""
        if self._runner is threading.current_thread() and not self.done:
            raise RuntimeError("on_info cannot wait for its own search, which is waiting for on_info")
        try:
            while not self._finished.wait(SIGNAL_POLL_SECONDS):
                pass
        except BaseException:
            self.stop()
            raise
        if not isinstance(self._outcome, SearchResult):
            raise self._outcome or RuntimeError("the search ended without a result")
        return self._outcome

    def end(self) -> None:
        """Stops the search, and lets it finish unless the call comes from within it."""
        self.stop()
        while self._runner not in (None, threading.current_thread()) and not self._finished.wait(SIGNAL_POLL_SECONDS):
            pass

    def launch(self, runner: threading.Thread) -> None:
        """Starts the thread that will call `run`, so that `end` waits for it even if it has yet to begin."""
        runner.start()
        self._runner = runner

    def run(self) -> None:
        """Searches in the calling thread, and keeps the result or the exception for `wait`."""
        helpers: list[threading.Thread] = []
        try:
            self._runner = threading.current_thread()
            known = self._plan.known or self._look_up()
            for index in range(1, len(self._workers) if known is None else 0):
                helper = threading.Thread(target=self._help, args=(index,), daemon=True)
                helper.start()
                helpers.append(helper)
            result = known or self._deepen()
            if self._on_info and result is known and result.lines:
                self._on_info(result)
            self._control.stop()
            self._may_answer.wait()
            self._outcome = self._plan.conclude(result)
        except BaseException as error:
            self._outcome = error
        finally:
            self._control.stop()
            for helper in helpers:
                helper.join()
            self._finished.set()

    def _look_up(self) -> SearchResult | None:
        found = self._plan.look_up and self._plan.look_up(self._may_wait)
        if found is None:
            return None
        return found._replace(depth=min(found.depth, self._plan.depth), seconds=time.perf_counter() - self._started)

    def _may_wait(self, probes: int) -> bool:
        if self._plan.budget is None and probes >= self._plan.probes:
            return False
        budget = self._plan.budget if self._on_clock else None
        share = budget and (budget.for_building, budget.for_measuring, budget.for_proving)[min(probes, 2)]
        if share is not None and (self._plan.is_forced or time.perf_counter() - self._started >= share):
            return False
        return not self._is_stopped

    def _help(self, index: int) -> None:
        """Lazy SMP: helpers only fill the shared table, and every other one runs a ply ahead."""
        try:
            for depth in range(1 + index % 2, self._plan.depth + 1):
                if not self._workers[index].iterate(depth, 1, False):
                    return
        except ValueError:
            return  # A position beyond the move limit: the main thread reports it if it matters.

    def _deepen(self) -> SearchResult:
        plan, worker = self._plan, self._workers[0]
        on_main_thread = threading.current_thread() is threading.main_thread()
        result = SearchResult((plan.moves[0],), Score(0), (Line((plan.moves[0],), Score(0)),))
        shown, steady_iterations = result, 0
        for depth in range(1, plan.depth + 1):
            complete = worker.iterate(depth, plan.line_count, on_main_thread)
            previous = result
            # An unfinished iteration can only have improved a single line; several would be a mixture of depths.
            usable = complete or plan.line_count == 1
            result = self._report(previous, worker.lines(plan.line_count) if usable else [])
            steady_iterations = steady_iterations + 1 if result.move == previous.move else 0
            is_last = (
                not complete
                or depth == plan.depth
                or self._has_thought_enough(result, steady_iterations, previous.score)
            )
            shown = self._with_continuations(result, is_last)
            if self._on_info:
                self._on_info(shown)
            if is_last:
                break
        return shown

    def _with_continuations(self, result: SearchResult, is_last: bool) -> SearchResult:
        """They take a small share of the time so far, but the answer to a search with no time limit has them whole."""
        continuation, started = self._plan.continuation, time.perf_counter()
        if continuation is None or not result.endgame_hits:
            return result
        allowed = _SHARE_FOR_CONTINUING * result.seconds - self._continuing_seconds * (not is_last)
        is_whole = is_last and self._plan.budget is None

        def patience(probes: int = 0) -> bool:
            return not self._is_stopped and (is_whole or time.perf_counter() - started < allowed)

        lines = []
        for line in result.lines:
            pv = self._continued.get(line.pv)
            if pv is None and patience():
                pv = continuation(line, patience).pv
                self._continued |= {line.pv: pv} if patience() else {}
            lines.append(line._replace(pv=pv or line.pv))
        self._continuing_seconds += time.perf_counter() - started
        return result._replace(pv=lines[0].pv, lines=tuple(lines))

    def _report(self, previous: SearchResult, found: list[tuple[int, int, tuple[Move, ...]]]) -> SearchResult:
        lines = tuple(Line(pv, Score(score)) for score, _, pv in found) or previous.lines
        return SearchResult(
            lines[0].pv,
            lines[0].score,
            lines,
            depth=found[0][1] if found else previous.depth,
            seldepth=self._workers[0].seldepth,
            nodes=sum(worker.nodes for worker in self._workers),
            seconds=time.perf_counter() - self._started,
            hashfull=self._table.permille_full(),
            endgame_hits=sum(worker.oracle_hits for worker in self._workers),
        )

    def _has_thought_enough(self, result: SearchResult, steady_iterations: int, earlier: Score) -> bool:
        budget = self._plan.budget
        if budget is None or not self._on_clock:
            return False
        if self._plan.is_forced and result.depth >= _FORCED_MOVE_DEPTH:
            return True
        if all(line.score.win_in and abs(line.score.win_in) + _PROOF_MARGIN <= result.depth for line in result.lines):
            return True
        return budget.is_spent(result.seconds, steady_iterations, earlier.value - result.score.value)
