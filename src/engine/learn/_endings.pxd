# Random positions with few pieces, of which games from the start reach too few kinds.
from libc.stdint cimport uint64_t

from engine._bitboard cimport Geometry
from engine._moves.position cimport Position
from engine._platform.intrinsics cimport Bits, count, random_below


cdef inline Bits random_square(uint64_t* random, Bits squares) noexcept nogil:
    cdef int _skipped
    for _skipped in range(<int>random_below(random, count(squares))):
        squares &= squares - 1
    return squares & (0 - squares)


cdef inline Position random_ending(uint64_t* random, const Geometry* geometry, int pieces) noexcept nogil:
    """The sides differ by at most three pieces, and any share of them may be kings."""
    cdef Position position = Position(0, 0, 0, random_below(random, 2), 0)
    cdef int index, own = (pieces + random_below(random, 3) + random_below(random, 4) - 2) // 2
    cdef uint64_t kings_in_eight = random_below(random, 7)
    cdef Bits square
    own = max(1, min(own, pieces - 1))
    for index in range(pieces):
        square = random_square(random, geometry.squares & ~(position.own | position.foe))
        if random_below(random, 8) < kings_in_eight or square & geometry.crown_row[position.side ^ (index >= own)]:
            position.kings |= square
        if index < own:
            position.own |= square
        else:
            position.foe |= square
    return position
