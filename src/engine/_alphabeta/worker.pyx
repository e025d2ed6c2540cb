"""The search's entry point: one thread's state, as a Python object."""
cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from engine._alphabeta cimport score as _score, thread as _thread
from engine._alphabeta.oracle cimport Oracle
from engine._alphabeta.root cimport forget, iterate, prepare
from engine._alphabeta.thread cimport MAX_HISTORY, Line
from engine._board cimport BoardCore, Move, refuse_too_many_moves, wrap_move
from engine._moves.position cimport Position, play, same_move
from engine._network.layout cimport clear_accumulator
from engine._platform.intrinsics cimport load, now, release, reserve, store

from engine._alphabeta.tuning import tuned_values

cdef extern from "Python.h":
    int check_signals "PyErr_CheckSignals"()  # leaves KeyboardInterrupt pending

MAX_DEPTH = _thread.MAX_DEPTH
MAX_LINES = _thread.MAX_LINES
WIN = _score.WIN
WIN_WITH_DISTANCE = _score.WIN_WITH_DISTANCE
DECISIVE = _score.DECISIVE
LIKELY_WIN = _score.LIKELY_WIN
PROVEN = _score.PROVEN
PROVEN_WIN = _score.PROVEN_WIN

cdef double INTERRUPT_CHECK_SECONDS = 0.02


cdef bint interrupted_by_signal(Thread* thread) noexcept nogil:
    """Python runs signal handlers only on the main thread, so a search there lends it the GIL for a moment."""
    cdef bint raised
    if now() < thread.last_interrupt_check + INTERRUPT_CHECK_SECONDS:
        return False
    with gil:
        raised = check_signals() != 0
    thread.last_interrupt_check = now()
    return raised


@cython.final
cdef class Control:
    """Ends the workers of one search. Any thread may use it."""

    def stop(self):
        store(&self.signals.stop, 1)

    def stop_after(self, double seconds):
        store(&self.signals.deadline, <uint64_t>((now() + max(0.0, min(seconds, 1e12))) * 1e6))


@cython.final
cdef class Worker:
    def __cinit__(self):
        self.thread = <Thread*>reserve(sizeof(Thread))
        if not self.thread:
            raise MemoryError("no memory for a search thread")
        forget(self.thread)

    def __dealloc__(self):
        release(self.thread, sizeof(Thread))

    def forget(self):
        forget(self.thread)

    def prepare(
        self,
        BoardCore board not None,
        TranspositionTable table not None,
        Evaluator evaluator not None,
        OracleSource oracle,
        Control control not None,
        list root_moves,
        uint64_t node_limit,
        bint selective,
        dict overrides=None,
    ):
        """Sets up a search of the board, among `root_moves` if given. `overrides` replace tuned numbers, by name."""
        cdef Thread* thread = self.thread
        cdef int index, kept = 0
        board.state()
        if evaluator is not self.evaluator:
            memset(thread.evaluations, 0, sizeof(thread.evaluations))
        self.rule_set, self.table, self.evaluator = board.rule_set, table, evaluator
        self.oracle, self.control = oracle, control
        thread.rules = board.rule_set.rules
        thread.tuned = tuned_values(board.rule_set.variant.search_tuning) | (overrides or {})
        thread.table = table.table
        thread.oracle = Oracle(NULL, NULL, NULL, 0, NULL) if oracle is None else oracle.oracle
        thread.network = evaluator.network
        clear_accumulator(thread.network, &thread.accumulator)
        thread.signals = &control.signals
        thread.selective = selective
        thread.node_limit = node_limit
        prepare(thread, board.state())
        if root_moves is not None:
            for index in range(thread.root_count):
                for move in root_moves:
                    if same_move(&thread.root_moves[index], &(<Move?>move).move):
                        thread.root_moves[kept] = thread.root_moves[index]
                        kept += 1
                        break
            thread.root_count = kept

    def iterate(self, int depth, int line_count, bint on_main_thread):
        """Searches to one depth. False if it was cut short."""
        cdef Thread* thread = self.thread
        if self.control is None or not (0 < depth <= MAX_DEPTH and 0 < line_count <= MAX_LINES):
            raise ValueError("the worker is unprepared, or the depth or line count is out of range")
        thread.interrupted = NULL
        if on_main_thread:
            thread.interrupted = interrupted_by_signal
        thread.last_interrupt_check = now()
        run_iteration(thread, depth, line_count)
        if thread.overflowed:
            refuse_too_many_moves()
        return not thread.aborted

    def lines(self, int line_count):
        """(score, depth, moves) of each line searched so far, best first."""
        cdef const Line* line
        cdef Position position
        cdef int index, ply
        found = []
        for index in range(min(line_count, self.thread.root_count, <int>MAX_LINES)):
            line = &self.thread.lines[index]
            position = self.thread.states[<int>MAX_HISTORY].position
            moves = []
            for ply in range(line.length):
                moves.append(wrap_move(self.rule_set, &position, &line.moves[ply]))
                play(&position, &line.moves[ply], &position)
            if moves:
                found.append((line.score, line.depth, tuple(moves)))
        return found

    @property
    def score(self):
        """Of the best line, or of the game's end if there is no move."""
        return self.thread.lines[0].score

    @property
    def nodes(self):
        return load(&self.thread.nodes)

    @property
    def oracle_hits(self):
        return load(&self.thread.oracle_hits)

    @property
    def seldepth(self):
        return self.thread.seldepth


cdef int run_iteration(Thread* thread, int depth, int line_count) except? -1:
    """Returning -1 makes the caller raise whatever a signal handler left pending."""
    with nogil:
        iterate(thread, depth, line_count)
    return -1
