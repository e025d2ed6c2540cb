# What the search knows of endgame databases.
from libc.stdint cimport uint64_t

from engine._moves.position cimport Move
from engine._rules cimport Rules, State

# The score of a state for its side to move, counted from that state (see score.pxd), or NO_SCORE if it is unknown.
# Any number of threads may call it at once, for positions with and without captures. `moves` is room for MAX_MOVES.
ctypedef int (*Probe)(void* context, const Rules* rules, const State* state, Move* moves) noexcept nogil

cdef struct Oracle:
    Probe probe
    void* context
    void* hurried_context  # with which a probe does not wait for the disk
    int max_pieces  # 0 when there is no database
    const uint64_t* loads  # changes when a probe has had to wait for the disk

cdef class OracleSource:
    """Subclasses fill `oracle` and keep its context alive."""
    cdef Oracle oracle
