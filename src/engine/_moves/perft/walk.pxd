# The memory of a perft that goes breadth first: see breadth.pyx.
from libc.stdint cimport uint64_t

from engine._bitboard cimport Generator, PerftState
from engine._moves.position cimport Move, Position
from engine._platform.intrinsics cimport Bits

cdef enum:
    CHUNK = 64  # positions that are surveyed together, so that a set of them is one word
    ROOM = 64 * CHUNK  # for the positions that they lead to; no side has 64 steps or single jumps by men

cdef struct Level:  # what one ply works in
    Bits targets[4][CHUNK]  # by direction; at the last ply, those that one move reaches and those that two do
    Bits own[ROOM]
    Bits foe[ROOM]

cdef struct Walk:
    const Generator* generator
    PerftState* state
    Level* levels  # one for each ply, and one more
    Move* moves  # as for the generator's perft, with one more list

ctypedef uint64_t (*CountBreadthFirst)(Walk*, const Position*, int depth) noexcept nogil
