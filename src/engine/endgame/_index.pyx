"""Numbers the positions of a material."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from engine._platform.intrinsics cimport bit, highest
from engine._rules cimport RuleSet

from math import comb


@cython.final
cdef class Indexer:
    """What every table of one variant shares."""

    def __cinit__(self, RuleSet rule_set not None):
        cdef Bits board = rule_set.rules.generator.geometry.squares, squares
        cdef int group, nth, square
        self.rules = rule_set.rules
        self.layout.turn_shift = 63 - highest(board)
        for group in range(GROUPS):
            squares = board & ~self.rules.generator.geometry.crown_row[group] if group < KINGS else board
            self.layout.squares[group] = squares
            for nth in range(MAX_PIECES - 1):
                for square in range(64):
                    self.layout.terms[group][nth][square] = comb(count(squares & (bit(square) - 1)), nth + 1)


cdef Bits* add_sets(Bits* end, Bits squares, int pieces, Bits above) noexcept nogil:
    """Appends each set of so many of the squares, joined to `above`, in order of rank."""
    cdef Bits top, rest = squares
    if not pieces:
        end[0] = above
        return end + 1
    while rest:
        top = bit(lowest(rest))
        rest ^= top
        end = add_sets(end, squares & (top - 1), pieces - 1, above | top)
    return end


cdef tuple group_sizes(material):
    white_men, white_kings, black_men, black_kings = material
    return white_men, black_men, white_kings, black_kings


@cython.final
cdef class Numbering:
    """The index of one material, which has the stronger side as White."""

    def __cinit__(self, Indexer indexer not None, material):
        cdef int group
        pieces = group_sizes(material)
        white, black = pieces[0] + pieces[2], pieces[1] + pieces[3]
        if min(pieces) < 0 or not black or white + black > MAX_PIECES or (white, pieces[2]) < (black, pieces[3]):
            raise ValueError(f"no table has the material {material}")
        self.indexer, self.material = indexer, material
        self.code = 64 * strength(white, pieces[2]) + strength(black, pieces[3])
        self.shape.pieces, self.shape.size = white + black, 1
        for group in reversed(range(GROUPS)):
            self.shape.sizes[group] = comb(count(indexer.layout.squares[group]), pieces[group])
            self.shape.strides[group] = self.shape.size
            self.shape.size *= self.shape.sizes[group]

    def __dealloc__(self):
        for group in range(GROUPS):
            PyMem_Free(self.sets[group])

    @property
    def size(self):
        return self.shape.size

    cdef int list_sets(self) except -1:
        cdef int group
        for group in range(GROUPS):
            if not self.sets[group]:
                self.sets[group] = <Bits*>PyMem_Malloc(self.shape.sizes[group] * sizeof(Bits))
                if not self.sets[group]:
                    raise MemoryError("no memory for an endgame table's index")
                add_sets(self.sets[group], self.indexer.layout.squares[group], group_sizes(self.material)[group], 0)
        return 0

    cdef bint unrank(self, uint64_t index, int side, Position* position) noexcept nogil:
        """False if the index stands for no position."""
        cdef Bits sets[GROUPS]
        cdef int group
        for group in range(GROUPS - 1, -1, -1):
            sets[group] = self.sets[group][index % self.shape.sizes[group]]
            index //= self.shape.sizes[group]
        position[0] = position_of(sets[0] | sets[2], sets[1] | sets[3], sets[2] | sets[3], side)
        return count(position.own | position.foe) == self.shape.pieces

    def bitboards(self, uint64_t index):
        """White's pieces, Black's and the kings at an index."""
        cdef Position position
        self.list_sets()
        self.unrank(index, WHITE, &position)
        return position.own, position.foe, position.kings
