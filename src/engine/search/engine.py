"""Engine: the one object between the search and every front end."""

import random
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any

from engine._alphabeta.oracle import OracleSource
from engine._alphabeta.table import TranspositionTable
from engine._alphabeta.worker import MAX_DEPTH, MAX_LINES, Control, Worker
from engine._board import Move
from engine._network.evaluator import Evaluator
from engine._support.checks import MAX_COUNT, check_hash_size, check_range
from engine.board import Board
from engine.results import Score, SearchResult
from engine.search.budget import allocate
from engine.search.deepening import Listener, Plan, Search
from engine.search.knowledge import Knowledge, proof_probes
from engine.search.levels import LEVELS
from engine.search.limits import DEFAULT_LIMITS, Limits
from engine.search.options import OPTIONS, TUNING_OPTIONS, Value, find_option
from engine.search.weights import load_weights
from engine.timing import Clock
from engine.variants import Variant, get_variant


def _resident_table(megabytes: int) -> TranspositionTable:
    table = TranspositionTable(check_hash_size(megabytes))
    table.clear()  # This takes the page faults, which the first move would otherwise pay for.
    return table


class Engine:
    """A player of one variant, with its own table and threads. Further keywords are those of `engine.OPTIONS`."""

    def __init__(
        self, variant: str | Variant = "american", hash_mb: int = 64, threads: int = 1, **options: object
    ) -> None:
        self._lock = threading.RLock()
        self._search: Search | None = None
        self._closed = False
        self._no_progress_moves: int | None = None  # in the last search
        self._workers: list[Worker] = []
        self._options: dict[str, Value] = {}
        defaults = {option.keyword: option.default for option in OPTIONS}
        self.configure(defaults | {"variant": variant, "hash_mb": hash_mb, "threads": threads} | options)

    @property
    def variant(self) -> Variant:
        return get_variant(str(self._options["variant"]))

    @property
    def options(self) -> Mapping[str, Value]:
        """The current settings, by Python keyword."""
        return MappingProxyType(self._options)

    def set_option(self, name: str, value: object) -> None:
        self.configure({name: value})

    def configure(self, options: Mapping[str, object]) -> None:
        """Changes settings, given by protocol name or keyword. If one is refused, none changes."""
        parsed = {find_option(name).keyword: find_option(name).parse(value) for name, value in options.items()}
        with self._lock:
            self._check_idle()
            wanted = self._options | parsed
            changed = {key for key, value in parsed.items() if value != self._options.get(key)}
            variant = get_variant(str(wanted["variant"]))
            # Everything that can fail comes before the first assignment.
            if "variant" in changed or "weights" in parsed:  # The same path may hold new weights.
                weights = load_weights(variant, str(wanted["weights"]))
                evaluator, man_logit = weights.evaluator(), weights.man_logit
            else:
                evaluator, man_logit = self._evaluator, self._man_logit
            knowledge = Knowledge(wanted) if changed & Knowledge.OPTIONS else self._knowledge
            stale = "weights" in parsed or changed & {"variant", "hash_mb", "selective", "endgame_pieces", "level"}
            table = _resident_table(int(wanted["hash_mb"])) if stale else self._table
            kept = [] if stale else self._workers[: int(wanted["threads"])]
            self._workers = kept + [Worker() for _ in range(int(wanted["threads"]) - len(kept))]
            self._evaluator: Evaluator = evaluator
            self._man_logit: float = man_logit
            self._knowledge: Knowledge = knowledge
            self._table: TranspositionTable = table
            self._options, self._search = wanted, None  # The last search holds on to the old table.
            if "seed" in changed:
                self._rng = random.Random(wanted["seed"] or None)

    def new_game(self) -> None:
        """Forgets earlier searches, so that the next one repeats exactly, and takes up newly built databases."""
        with self._lock:
            self._check_idle()
            self._knowledge.new_game()
            self._table.clear()
            for worker in self._workers:
                worker.forget()

    def take_notices(self) -> list[str]:
        """What a user should be told and has not been yet, such as that a database file is damaged and goes unused."""
        return self._knowledge.take_notices()

    def evaluate(self, board: Board) -> Score:
        """The static evaluation, with no search. It knows nothing of pending captures."""
        self._check_board(board)
        return Score(self._evaluator.evaluate(board)).on_scale(self._man_logit)

    def has_table_for(self, board: Board) -> bool:
        """Whether a search would be answered from tables. Those of a small ending are built now, if need be."""
        with self._lock:
            self._check_idle()
            self._check_board(board)
            return self._knowledge.has_table_for(board, len(self._workers))

    def knowledge_of(self, board: Board) -> tuple[Evaluator, OracleSource | None]:
        """The evaluation and the databases, for the solver's own search."""
        self._check_board(board)
        return self._evaluator, self._knowledge.oracle(board)

    def search(
        self,
        board: Board,
        limits: Limits | None = None,
        *,
        movetime: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        clock: Clock | None = None,
        multipv: int | None = None,
        searchmoves: Iterable[Move | str] | None = None,
        on_info: Listener | None = None,
        in_game: bool = False,
    ) -> SearchResult:
        """Searches until the first limit is reached, or for a second if none is given.

        Times are seconds. `on_info` gets the result so far after each depth. Ctrl-C and `stop` end the search.
        On a `clock`, or `in_game`, the only legal move is played at once; otherwise it is searched for its value.
        """
        limits = Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes, clock=clock) or DEFAULT_LIMITS
        search = self._prepare(board, limits, multipv, searchmoves, on_info, in_game=in_game)
        search.run()
        return search.wait()

    async def search_async(self, board: Board, limits: Limits | None = None, **arguments: Any) -> SearchResult:
        """`search` for asyncio, with the same arguments. Cancelling it stops the search and frees the engine."""
        import asyncio

        if not limits and all(arguments.get(name) is None for name in (*Limits._fields, "infinite")):
            limits = DEFAULT_LIMITS
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def wake(search: Search) -> None:
            with suppress(RuntimeError):  # The loop may have closed since a cancellation.
                loop.call_soon_threadsafe(ended.set)

        search = self.start(board, limits, **arguments, on_done=wake)
        try:
            await ended.wait()
        finally:
            search.end()
        return search.wait()

    def start(
        self,
        board: Board,
        limits: Limits | None = None,
        *,
        movetime: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        clock: Clock | None = None,
        multipv: int | None = None,
        searchmoves: Iterable[Move | str] | None = None,
        on_info: Listener | None = None,
        on_done: Callable[[Search], object] | None = None,
        infinite: bool = False,
        ponder: bool = False,
        in_game: bool = False,
    ) -> Search:
        """Like `search`, but in a thread of its own, which also makes the calls to `on_info` and `on_done`.

        An `infinite` search ends only when stopped. A `ponder` search keeps its clock stopped and its answer back
        until `ponderhit` or `stop`. By the time of `on_done` the engine is idle and `Search.wait` does not block.
        """
        limits = Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes, clock=clock)
        search = self._prepare(
            board, limits, multipv, searchmoves, on_info, in_game=in_game, infinite=infinite, ponder=ponder
        )

        def run() -> None:
            search.run()
            if on_done:
                on_done(search)

        try:
            search.launch(threading.Thread(target=run, name="crownhead-search", daemon=True))
        except RuntimeError:
            self._search = None  # It will never run, and must not keep the engine busy.
            raise
        return search

    def stop(self) -> None:
        """Asks the running search, if any, to give its best move now."""
        if search := self._search:
            search.stop()

    def close(self) -> None:
        """Ends any search and frees the engine's memory."""
        with self._lock:
            was_closed, self._closed, search = self._closed, True, self._search
        if search:
            search.end()  # Outside the lock, which the search's listener may want.
        if not was_closed:
            self._search, self._workers = None, []
            self._knowledge.close()
            del self._table

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_idle(self) -> None:
        if self._closed:
            raise RuntimeError("the engine is closed")
        if self._search and not self._search.done:
            raise RuntimeError("the engine is searching: stop it first, or use a second Engine")

    def _check_board(self, board: Board) -> None:
        if not isinstance(board, Board):
            raise TypeError(f"expected a Board, not {type(board).__name__}")
        if board.variant is not self.variant:
            raise ValueError(f"the board is {board.variant}, but this engine plays {self.variant}")

    def _prepare(
        self,
        board: Board,
        limits: Limits,
        multipv: int | None,
        searchmoves: Iterable[Move | str] | None,
        on_info: Listener | None,
        *,
        in_game: bool,
        infinite: bool = False,
        ponder: bool = False,
    ) -> Search:
        with self._lock:
            self._check_idle()
            self._check_board(board)
            options, rng, man_logit = self._options, self._rng, self._man_logit
            level = LEVELS[str(options["level"])]
            asked_lines = check_range("multipv", int(options["multipv"]) if multipv is None else multipv, 1, MAX_LINES)
            depth = MAX_DEPTH if limits.depth is None else check_range("depth", limits.depth, 1, MAX_DEPTH)
            nodes = 0 if limits.nodes is None else check_range("nodes", limits.nodes, 1, MAX_COUNT)
            node_limit = -(-nodes // len(self._workers))
            budget = allocate(limits, int(options["move_overhead_ms"]) / 1000)
            searchmoves = searchmoves.split() if isinstance(searchmoves, str) else searchmoves or ()
            chosen = list(dict.fromkeys(map(board.parse_move, searchmoves))) or None
            moves = chosen or board.legal_moves

            def as_asked(result: SearchResult) -> SearchResult:
                """A weak level scores every move, but reports no more than were asked for."""
                return result._replace(lines=result.lines[:asked_lines]).on_scale(man_logit)

            def conclude(result: SearchResult) -> SearchResult:
                if not result.lines:
                    return result
                line = level.choose(result.lines, rng)
                return as_asked(result._replace(pv=line.pv, score=line.score))

            control, oracle, selective = Control(), self._knowledge.oracle(board), bool(options["selective"])
            tuned = {each.keyword: int(options[each.keyword]) for each in TUNING_OPTIONS if each.keyword in options}
            if oracle and self._no_progress_moves not in (None, board.rule_set.no_progress_moves):
                self._table.clear()  # Which of the tables' wins are proven depends on that count.
            self._no_progress_moves = board.rule_set.no_progress_moves
            self._table.next_search(len(self._workers))
            for worker in self._workers:
                worker.prepare(
                    board, self._table, self._evaluator, oracle, control, chosen, node_limit, selective, tuned
                )
            known = None if moves else SearchResult((), Score(self._workers[0].score))
            if not (known or infinite or chosen or asked_lines > 1):
                known = self._knowledge.from_book(board, rng)
            is_playing = in_game or limits.running_clock is not None
            plan = Plan(
                moves,
                min(depth, level.depth or MAX_DEPTH),
                None if infinite else budget,
                MAX_LINES if level.carelessness else asked_lines,
                infinite,
                ponder,
                conclude,
                known,
                self._knowledge.from_tables(board, moves, asked_lines, len(self._workers), in_game=is_playing),
                max(nodes, proof_probes(board)),
                is_forced=is_playing and len(board.legal_moves) == 1,
                continuation=None if is_playing else self._knowledge.continuation(board),
            )
            listener = (lambda result: on_info(as_asked(result))) if on_info else None
            self._search = Search(plan, self._workers, self._table, control, listener)
            return self._search
