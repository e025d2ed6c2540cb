from libc.stdint cimport uint64_t

from engine._moves.position cimport Move, Position, Traits
from engine._platform.intrinsics cimport Bits

# Direction d leads to lower bits if d & 2, and d ^ 2 is its opposite. Dama: right, down, left, up.
# Diagonal boards: down-left, down-right, up-right, up-left; then Frisian's captures right, down, left and up.
cdef struct Geometry:
    Bits squares
    Bits crown_row[2]  # by side
    int offsets[8]  # bit distance of one step
    Bits rays[8][64]  # every square beyond a square, by direction
    Bits surroundings[64]  # the squares within two steps along a line

cdef struct PerftState:
    uint64_t* stop  # set by another thread to abandon the count
    uint64_t* table  # NULL, or pairs of (key ^ count, count)
    uint64_t slots
    bint routes  # count each route of a capture apart
    bint overflowed  # a position had more than MAX_MOVES moves

ctypedef int (*ListMoves)(const Position*, Move*) noexcept nogil
ctypedef int (*CountMoves)(const Position*) noexcept nogil
ctypedef bint (*TestPosition)(const Position*) noexcept nogil
ctypedef uint64_t (*CountLeaves)(const Position*, int depth, Move*, PerftState*) noexcept nogil

# One variant's generator. A list needs room for MAX_MOVES. Steps are legal only when there is no capture.
cdef struct Generator:
    const Geometry* geometry
    ListMoves captures  # returns the count, or TOO_MANY_MOVES
    ListMoves captures_or_none  # the same, or NO_MOVES if there is no step either
    ListMoves steps
    ListMoves flagged_steps  # the same, in the same order
    CountMoves count_steps
    TestPosition can_capture
    CountLeaves perft  # needs room for depth * MAX_MOVES moves
    Traits traits

cdef const Generator* generator_for(object variant) except NULL


cdef inline int legal_moves(const Generator* generator, const Position* position, Move* moves) noexcept nogil:
    cdef int total = generator.captures(position, moves)
    return total if total else generator.steps(position, moves)


cdef inline bint is_threatened(const Generator* generator, const Position* position) noexcept nogil:
    """Whether the other side could capture if it were to move."""
    cdef Position passed = Position(position.foe, position.own, position.kings, position.side ^ 1, 0)
    return generator.can_capture(&passed)
