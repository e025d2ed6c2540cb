# Where a position stands in the table of its material.
#
# A table has the stronger side as White. Its index counts through the sets of white men, black men, white kings and
# black kings, the last fastest. Each set is ranked on its own, so a move changes one rank only; the price is that
# indices whose sets overlap stand for no position.
from libc.stdint cimport uint32_t, uint64_t

from engine._moves.position cimport BLACK, WHITE, Position
from engine._platform.intrinsics cimport Bits, count, lowest
from engine._rules cimport Rules

cdef enum:
    MAX_PIECES = 8
    MATERIALS = 4096
    GROUPS = 4  # the men of a side are group `side`
    KINGS = 2  # and its kings are group KINGS + side

cdef struct Layout:  # one board
    uint32_t terms[GROUPS][MAX_PIECES][64]  # what the n-th lowest piece of a set adds to its rank, by bit
    Bits squares[GROUPS]
    int turn_shift

cdef struct Shape:  # one material
    int pieces
    uint64_t sizes[GROUPS]
    uint64_t strides[GROUPS]
    uint64_t size

cdef struct Placement:  # a position as its table sees it
    Bits sets[GROUPS]
    int side
    int material

cdef class Indexer:
    cdef Layout layout
    cdef Rules rules

cdef class Numbering:
    cdef readonly Indexer indexer
    cdef readonly object material
    cdef Shape shape
    cdef int code
    cdef Bits* sets[GROUPS]  # by rank; NULL until list_sets
    cdef int list_sets(self) except -1
    cdef bint unrank(self, uint64_t index, int side, Position* position) noexcept nogil


cdef inline uint64_t rank(const Layout* layout, int group, Bits pieces) noexcept nogil:
    cdef const uint32_t* terms = layout.terms[group][0]
    cdef uint64_t total = 0
    while pieces:
        total += terms[lowest(pieces)]
        pieces &= pieces - 1
        terms += 64
    return total


cdef inline Bits turned(const Layout* layout, Bits bits) noexcept nogil:
    """As seen from the other side of the board."""
    bits = (bits >> 1 & 0x5555555555555555ULL) | (bits & 0x5555555555555555ULL) << 1
    bits = (bits >> 2 & 0x3333333333333333ULL) | (bits & 0x3333333333333333ULL) << 2
    bits = (bits >> 4 & 0x0F0F0F0F0F0F0F0FULL) | (bits & 0x0F0F0F0F0F0F0F0FULL) << 4
    bits = (bits >> 8 & 0x00FF00FF00FF00FFULL) | (bits & 0x00FF00FF00FF00FFULL) << 8
    bits = (bits >> 16 & 0x0000FFFF0000FFFFULL) | (bits & 0x0000FFFF0000FFFFULL) << 16
    return (bits >> 32 | bits << 32) >> layout.turn_shift


cdef inline int strength(int pieces, int kings) noexcept nogil:
    return 8 * pieces + kings


cdef inline int material_between(int mover, int waiter) noexcept nogil:
    """From the sides' strengths."""
    return 64 * max(mover, waiter) + min(mover, waiter)


cdef inline int material_of(const Position* position) noexcept nogil:
    """Both sides have a piece, and there are at most MAX_PIECES."""
    cdef int mover = strength(count(position.own), count(position.own & position.kings))
    cdef int waiter = strength(count(position.foe), count(position.foe & position.kings))
    return material_between(mover, waiter)


cdef inline void place(const Layout* layout, const Position* position, Placement* placement) noexcept nogil:
    """Both sides have a piece, and there are at most MAX_PIECES."""
    cdef Bits own = position.own, foe = position.foe, kings = position.kings
    cdef int mover = strength(count(own), count(own & kings)), waiter = strength(count(foe), count(foe & kings))
    cdef int side = WHITE if mover >= waiter else BLACK
    if side != position.side:
        own, foe, kings = turned(layout, own), turned(layout, foe), turned(layout, kings)
    placement.side = side
    placement.material = material_between(mover, waiter)
    placement.sets[side], placement.sets[side ^ 1] = own & ~kings, foe & ~kings
    placement.sets[KINGS + side], placement.sets[KINGS + (side ^ 1)] = own & kings, foe & kings


cdef inline uint64_t index_of(const Layout* layout, const Shape* shape, const Placement* placement) noexcept nogil:
    cdef uint64_t index = 0
    cdef int group
    for group in range(GROUPS):
        index += rank(layout, group, placement.sets[group]) * shape.strides[group]
    return index


cdef inline Position position_of(Bits white, Bits black, Bits kings, int side) noexcept nogil:
    return Position(black if side else white, white if side else black, kings, side, 0)
