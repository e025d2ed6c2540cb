from libc.stdint cimport uint64_t

from engine._alphabeta.oracle cimport Oracle
from engine._alphabeta.ordering cimport History
from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.score cimport MAX_PLY
from engine._alphabeta.table cimport Table
from engine._network.layout cimport Accumulator, Network
from engine._position cimport MAX_MOVES, Move
from engine._rules cimport Rules, State

cdef enum:
    MAX_DEPTH = 100
    MAX_LINES = 256
    CACHED_EVALUATIONS = 8192
    MAX_HISTORY = 1024  # earlier positions that the repetition scan looks at

cdef struct Signals:  # shared by the threads of a search, and written from outside it
    uint64_t stop
    uint64_t deadline  # microseconds on the clock of `now`, or 0 for none

cdef struct Line:
    int score
    int depth  # 0 until the line has been searched
    int length
    Move moves[MAX_PLY]

# One thread's search. It starts zeroed; the owner fills in the first group, then calls `prepare`.
cdef struct Thread:
    Accumulator accumulator  # first, for its alignment
    Rules rules
    Parameters tuned
    Table table
    Oracle oracle
    const Network* network
    Signals* signals
    bint selective  # without it the search returns the plain minimax value
    uint64_t node_limit  # or 0
    bint (*interrupted)(Thread*) noexcept nogil  # NULL, or asked at every poll

    uint64_t nodes
    uint64_t next_poll
    uint64_t oracle_hits
    int root_depth
    int seldepth
    bint aborted
    bint overflowed  # aborted by a position with more than MAX_MOVES moves
    double last_interrupt_check

    int root_count
    Move root_moves[MAX_MOVES]  # best first
    Line lines[MAX_LINES]
    Line finished  # the best line of the last whole iteration

    uint64_t evaluations[CACHED_EVALUATIONS]  # a key's high 48 bits over its score; zero these with a new network
    History history
    int steps[MAX_PLY + 3]  # the step_index of the move made at each ply, from two plies before the root
    unsigned levels[MAX_PLY + 1]  # by ply, for the accumulator
    Line variations[MAX_PLY + 1]  # the best line from each ply
    State states[MAX_HISTORY + MAX_PLY + 1]  # the root is at MAX_HISTORY
    Move arena[(MAX_PLY + 1) * MAX_MOVES]  # the move lists of the current line, end to end

cdef void forget(Thread* thread) noexcept nogil  # everything learned from earlier searches but the table
# `root` must follow its predecessors in memory. Lists every legal move as a root move.
cdef void prepare(Thread* thread, const State* root) noexcept nogil
# One iteration for the best `line_count` moves. If it is aborted, only lines[0] stays meaningful: it keeps the score
# and depth of the last whole iteration, and its moves may be newer.
cdef void iterate(Thread* thread, int depth, int line_count) noexcept nogil
