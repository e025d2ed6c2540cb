# Where a position stands in the table of its material.
#
# A table has the stronger side as White. Its index counts through the sets of white men, black men, white kings and
# black kings, the last fastest. Each set is ranked on its own, so a move changes one rank only; the price is that
# indices whose sets overlap stand for no position.
#
# Format 2 sees each side's pieces, its formation, as if they were White's. A group is the formations that have as many
# kings, and as many men in each row. It counts through the placings of those men, and within each through the sets of
# kings. A table has a part for each pair of groups: a row for each formation of the side that waits, with a lane for
# each of the side to move. A row fills whole words of 64 lanes.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from engine._moves.position cimport BLACK, WHITE, Position
from engine._platform.intrinsics cimport Bits, bit, count, lowest
from engine._rules cimport Rules

cdef enum:
    MAX_PIECES = 8
    MATERIALS = 4096
    SETS = 4  # the men of a side are kind `side`
    KINGS = 2  # and its kings are kind KINGS + side

cdef struct Layout:  # one board
    uint32_t terms[SETS][MAX_PIECES][64]  # what the n-th lowest piece of a set adds to its rank, by bit
    Bits squares[SETS]
    int turn_shift
    int row_width
    uint8_t rows[64]  # by bit: how many a white man there has yet to cross before the last
    uint8_t columns[64]
    uint8_t turns[64]  # its place on a spiral from the edge inwards, by which sets of kings are ranked
    uint32_t king_terms[MAX_PIECES][64]  # as `terms`, by those places
    uint16_t choices[16][MAX_PIECES]  # n choose k
    uint32_t king_sets[MAX_PIECES]  # how many there are, by the number of kings
    uint32_t groups[MAX_PIECES]  # the same, by the number of men

cdef struct Placing:  # of one side's men
    uint32_t group  # among those with so many men
    uint32_t number  # in the group
    uint32_t total  # of the group

cdef struct Shape:  # one material
    int pieces
    uint64_t sizes[SETS]
    uint64_t strides[SETS]
    uint64_t size

cdef struct Placement:  # a position as its table sees it
    Bits sets[SETS]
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
    cdef Bits* sets[SETS]  # by rank; NULL until list_sets
    cdef int list_sets(self) except -1
    cdef bint unrank(self, uint64_t index, int side, Position* position) noexcept nogil

cdef Bits* add_sets(Bits* end, Bits squares, int pieces, Bits above) noexcept nogil


cdef inline uint64_t sum_of_terms(const uint32_t* terms, Bits pieces) noexcept nogil:
    """`terms` has a row of 64 for the lowest piece, another for the next, and so on."""
    cdef uint64_t total = 0
    while pieces:
        total += terms[lowest(pieces)]
        pieces &= pieces - 1
        terms += 64
    return total


cdef inline uint64_t rank(const Layout* layout, int kind, Bits pieces) noexcept nogil:
    return sum_of_terms(layout.terms[kind][0], pieces)


cdef inline Bits on_spiral(const Layout* layout, Bits kings) noexcept nogil:
    """No piece can be taken on the edge, so values change less often in this order than row by row."""
    cdef Bits places = 0
    while kings:
        places |= bit(layout.turns[lowest(kings)])
        kings &= kings - 1
    return places


cdef inline uint32_t spiral_rank(const Layout* layout, Bits places) noexcept nogil:
    return <uint32_t>sum_of_terms(layout.king_terms[0], places)


cdef inline uint32_t king_rank(const Layout* layout, Bits kings) noexcept nogil:
    return spiral_rank(layout, on_spiral(layout, kings))


cdef inline Placing placing_of(const Layout* layout, Bits men) noexcept nogil:
    cdef Placing placing = Placing(0, 0, 1)
    cdef int square, row = -1, in_row = 0, nth = 0
    while men:
        square = lowest(men)
        men &= men - 1
        if layout.rows[square] != row:
            placing.total *= layout.choices[layout.row_width][in_row]
            row, in_row = layout.rows[square], 0
        in_row += 1
        placing.group += layout.choices[row + nth][nth + 1]
        placing.number += placing.total * layout.choices[layout.columns[square]][in_row]
        nth += 1
    placing.total *= layout.choices[layout.row_width][in_row]
    return placing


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
    cdef int kind
    for kind in range(SETS):
        index += rank(layout, kind, placement.sets[kind]) * shape.strides[kind]
    return index


cdef inline Position position_of(Bits white, Bits black, Bits kings, int side) noexcept nogil:
    return Position(black if side else white, white if side else black, kings, side, 0)
