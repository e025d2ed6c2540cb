"""Numbers the positions of a material."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from engine._platform.intrinsics cimport highest
from engine._rules cimport RuleSet

from math import atan2, comb


@cython.final
cdef class Indexer:
    """What every table of one variant shares."""

    def __cinit__(self, RuleSet rule_set not None):
        cdef Bits board = rule_set.rules.generator.geometry.squares, squares
        cdef int kind, nth, square
        self.rules = rule_set.rules
        self.layout.turn_shift = 63 - highest(board)
        for kind in range(SETS):
            squares = board & ~self.rules.generator.geometry.crown_row[kind] if kind < KINGS else board
            self.layout.squares[kind] = squares
            for nth in range(MAX_PIECES - 1):
                for square in range(64):
                    self.layout.terms[kind][nth][square] = comb(count(squares & (bit(square) - 1)), nth + 1)
        self.layout.row_width = width = count(self.rules.generator.geometry.crown_row[<int>WHITE])
        for square in range(64):
            self.layout.rows[square], self.layout.columns[square] = divmod(
                count(self.layout.squares[<int>WHITE] & (bit(square) - 1)), width
            )
        for nth in range(MAX_PIECES):
            self.layout.king_sets[nth] = comb(count(board), nth)
            self.layout.groups[nth] = comb(count(board) // width + nth - 2, nth)
            for square in range(16):
                self.layout.choices[square][nth] = comb(square, nth)
        for nth in range(MAX_PIECES - 1):
            for square in range(64):
                self.layout.king_terms[nth][square] = comb(square, nth + 1)
        bits = [square for square in range(64) if board & bit(square)]
        for place, number in enumerate(spiral(len(bits) // width, width)):
            self.layout.turns[bits[number]] = place


cdef list spiral(int size, int width):
    """The squares of a board, counted from 0, ring after ring."""
    keys = []
    for number in range(size * width):
        row, column = divmod(number, width)
        file = column if width == size else 2 * column + (row + 1) % 2
        ring = min(row, file, size - 1 - row, size - 1 - file)
        keys.append((ring, atan2(2 * file + 1 - size, 2 * row + 1 - size), number))
    return [number for _, _, number in sorted(keys)]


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


cdef tuple set_sizes(material):
    white_men, white_kings, black_men, black_kings = material
    return white_men, black_men, white_kings, black_kings


@cython.final
cdef class Numbering:
    """The index of one material, which has the stronger side as White."""

    def __cinit__(self, Indexer indexer not None, material):
        cdef int kind
        pieces = set_sizes(material)
        white, black = pieces[0] + pieces[2], pieces[1] + pieces[3]
        if min(pieces) < 0 or not black or white + black > MAX_PIECES or (white, pieces[2]) < (black, pieces[3]):
            raise ValueError(f"no table has the material {material}")
        self.indexer, self.material = indexer, material
        self.code = 64 * strength(white, pieces[2]) + strength(black, pieces[3])
        self.shape.pieces, self.shape.size = white + black, 1
        for kind in reversed(range(SETS)):
            self.shape.sizes[kind] = comb(count(indexer.layout.squares[kind]), pieces[kind])
            self.shape.strides[kind] = self.shape.size
            self.shape.size *= self.shape.sizes[kind]

    def __dealloc__(self):
        for kind in range(SETS):
            PyMem_Free(self.sets[kind])

    @property
    def size(self):
        return self.shape.size

    cdef int list_sets(self) except -1:
        cdef int kind
        for kind in range(SETS):
            if not self.sets[kind]:
                self.sets[kind] = <Bits*>PyMem_Malloc(self.shape.sizes[kind] * sizeof(Bits))
                if not self.sets[kind]:
                    raise MemoryError("no memory for an endgame table's index")
                add_sets(self.sets[kind], self.indexer.layout.squares[kind], set_sizes(self.material)[kind], 0)
        return 0

    cdef bint unrank(self, uint64_t index, int side, Position* position) noexcept nogil:
        """False if the index stands for no position."""
        cdef Bits sets[SETS]
        cdef int kind
        for kind in range(SETS - 1, -1, -1):
            sets[kind] = self.sets[kind][index % self.shape.sizes[kind]]
            index //= self.shape.sizes[kind]
        position[0] = position_of(sets[0] | sets[2], sets[1] | sets[3], sets[2] | sets[3], side)
        return count(position.own | position.foe) == self.shape.pieces

    def bitboards(self, uint64_t index):
        """White's pieces, Black's and the kings at an index."""
        cdef Position position
        self.list_sets()
        self.unrank(index, WHITE, &position)
        return position.own, position.foe, position.kings
