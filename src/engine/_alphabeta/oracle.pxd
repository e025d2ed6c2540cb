# What the search knows of endgame databases.
from engine._moves.position cimport Move
from engine._rules cimport Rules, State

# The score of a state for its side to move, counted from that state (see score.pxd), or NO_SCORE if it is unknown.
# Any number of threads may call it at once, for positions with and without captures. `moves` is room for MAX_MOVES.
ctypedef int (*Probe)(void* context, const Rules* rules, const State* state, Move* moves) noexcept nogil

cdef struct Oracle:
    Probe probe
    void* context
    int max_pieces  # 0 when there is no database

cdef class OracleSource:
    """Subclasses fill `oracle` and keep its context alive."""
    cdef Oracle oracle
