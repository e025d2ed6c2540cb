cimport cython

from engine._bitboard cimport Geometry
from engine._moves.position cimport Move as CMove, Position
from engine._rules cimport RuleSet, State

cdef class Move:
    cdef RuleSet rule_set
    cdef Position position  # where it was generated, which its route depends on
    cdef CMove move

cdef class BoardCore:
    cdef readonly RuleSet rule_set
    cdef State* states  # the set-up position, then one for each move played
    cdef CMove* played
    cdef readonly int ply
    cdef int capacity

    @cython.final
    cdef State* state(self) except NULL

    @cython.final
    cdef int reserve(self, int plies) except -1

    @cython.final
    cdef int append(self, const CMove* move) except -1

    @cython.final
    cdef int generate(self, CMove* moves) except -1

cdef Move wrap_move(RuleSet rule_set, const Position* position, const CMove* move)
cdef bint is_position(const Geometry* geometry, const Position* position, int max_pieces) noexcept nogil
cdef int refuse_too_many_moves() except -1
