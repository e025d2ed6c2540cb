"""Lists the formations of a group."""
cimport cython

from engine._bitboard cimport Geometry
from engine._moves.position cimport WHITE
from engine._platform.intrinsics cimport highest
from engine.endgame._index cimport KINGS, add_sets, king_rank
from engine.endgame.building._planes cimport Ledger, transpose_tile, words_for

from itertools import combinations, product


cdef void list_kings(const Layout* layout, int kings, Bits* sets) noexcept nogil:
    cdef Bits places, squares = layout.squares[<int>KINGS]
    cdef Bits* end = add_sets(sets, on_spiral(layout, squares), kings, 0)
    cdef Bits at_place[64]
    while squares:
        at_place[layout.turns[lowest(squares)]] = bit(lowest(squares))
        squares &= squares - 1
    while sets < end:
        places, sets[0] = sets[0], 0
        while places:
            sets[0] |= at_place[lowest(places)]
            places &= places - 1
        sets += 1


@cython.final
cdef class KingSets:
    """Every set of so many kings."""

    def __cinit__(self, Indexer indexer not None, Ledger ledger not None, int kings):
        cdef const Layout* layout = &indexer.layout
        cdef size_t number, total = layout.king_sets[kings - 1] if kings else 0
        cdef Bits squares, joined, board = layout.squares[<int>KINGS]
        cdef uint32_t* with_king
        self.sets, self.others = Plane(ledger, 1, layout.king_sets[kings]), Plane(ledger, 1, total)
        self.with_king = Plane(ledger, (highest(board) + 2) // 2, total)
        with_king = <uint32_t*>self.with_king.bits
        with nogil:
            list_kings(layout, kings, self.sets.bits)
            if kings:
                list_kings(layout, kings - 1, self.others.bits)
            for number in range(total):
                squares = board ^ self.others.bits[number]
                while squares:
                    joined = self.others.bits[number] | bit(lowest(squares))
                    with_king[lowest(squares) * total + number] = king_rank(layout, joined)
                    squares &= squares - 1


cdef Plane list_men(const Layout* layout, Ledger ledger, tuple rows):
    cdef Bits men, squares = layout.squares[<int>WHITE]
    cdef Plane placings
    in_row = [[bit(at) for at in range(64) if squares & bit(at) and layout.rows[at] == row] for row in range(9)]
    choices = list(product(*[map(sum, combinations(in_row[row], rows.count(row))) for row in set(rows)]))
    placings = Plane(ledger, 1, len(choices))
    for choice in choices:
        men = sum(choice)
        placings.bits[placing_of(layout, men).number] = men
    return placings


cdef void fill_rows(const Ranks* ranks, Bits* sound, Bits* vacant) noexcept nogil:
    cdef int square, last = 63 - ranks.layout.turn_shift
    cdef size_t word, lane
    cdef Bits tile[64]
    for word in range(ranks.words):
        for lane in range(64):
            tile[lane] = pieces_of(ranks, 64 * word + lane) if 64 * word + lane < ranks.size else 0
            sound[word] |= <Bits>(tile[lane] != 0) << lane
        transpose_tile(tile)
        for square in range(last + 1):
            vacant[(last - square) * ranks.words + word] = sound[word] & ~tile[square]


@cython.final
cdef class Formations:
    def __cinit__(self, Indexer indexer not None, Ledger ledger not None, group, KingSets king_sets not None):
        cdef const Geometry* geometry = indexer.rules.generator.geometry
        cdef Ranks* ranks = &self.ranks
        cdef int direction, square
        cdef Bits ray
        self.indexer, self.group, self.king_sets = indexer, group, king_sets
        ranks.layout, ranks.traits = &indexer.layout, &indexer.rules.generator.traits
        for direction in range(8):
            for square in range(64):
                ray = geometry.rays[direction][square]
                ranks.neighbours[direction][square] = (highest(ray) if direction & 2 else lowest(ray)) if ray else -1
                if ray and direction < 4:
                    ranks.adjacent[square] |= bit(ranks.neighbours[direction][square])
        self.men = list_men(ranks.layout, ledger, group.rows)
        ranks.men, ranks.placings = self.men.bits, self.men.words
        ranks.kings, ranks.king_sets = king_sets.sets.bits, king_sets.sets.words
        ranks.other_kings, ranks.other_sets = king_sets.others.bits, king_sets.others.words
        ranks.with_king = <const uint32_t*>king_sets.with_king.bits
        ranks.size = <size_t>ranks.placings * ranks.king_sets
        ranks.words = words_for(ranks.size)
        self.rows = Plane(ledger, 65 - indexer.layout.turn_shift, ranks.words)
        ranks.sound, ranks.vacant = self.rows.bits, self.rows.bits + ranks.words
        with nogil:
            fill_rows(ranks, self.rows.bits, self.rows.bits + ranks.words)
