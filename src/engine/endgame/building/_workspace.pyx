"""Unpacked tables: reading them back from files, counting them, and testing each code against its successors."""
cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memset

from engine._bitboard cimport legal_moves
from engine._moves.position cimport MAX_MOVES
from engine._platform.intrinsics cimport prefer_huge_pages, release, reserve
from engine._platform.scratch cimport Scratch
from engine.endgame._code cimport DRAW, EXACT_PIECES, NO_POSITION, UNKNOWN, is_drawn_outright
from engine.endgame._probe cimport Prober, probe_distance, probe_value


@cython.final
cdef class Unpacked:
    """Both sides' codes for one material. Methods that take a range count on from White's indices into Black's."""

    def __cinit__(self, Numbering numbering not None):
        numbering.list_sets()
        self.numbering, self.codes.shape = numbering, numbering.shape
        self.codes.by_side[0] = <uint8_t*>reserve(2 * numbering.shape.size)
        if not self.codes.by_side[0]:
            raise MemoryError(f"no memory for an endgame table of {numbering.shape.size >> 19} MB")
        prefer_huge_pages(self.codes.by_side[0], 2 * numbering.shape.size)
        self.codes.by_side[1] = self.codes.by_side[0] + numbering.shape.size

    def __dealloc__(self):
        release(self.codes.by_side[0], 2 * self.codes.shape.size)

    def restore(self, Prober prober not None, bint with_distance, uint64_t start, uint64_t stop):
        """Fills a range from the files. False if they have no answer."""
        cdef uint64_t at, size = self.codes.shape.size
        cdef Position position
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef int code = 0
        with nogil:
            for at in range(start, min(stop, 2 * size)):
                if not self.numbering.unrank(at - size * (at >= size), at >= size, &position):
                    code = NO_POSITION
                elif with_distance:
                    code = probe_distance(&prober.tables, &position, moves)
                else:
                    code = probe_value(&prober.tables, &position, moves)
                if code == UNKNOWN:
                    break
                self.codes.by_side[0][at] = code
        return code != UNKNOWN

    def tally(self, bint side):
        """How many positions have each code."""
        cdef uint64_t lanes[4][256]  # Runs of one code would make a single counter wait for itself.
        cdef const uint8_t* codes = self.codes.by_side[side]
        cdef uint64_t index
        with nogil:
            memset(lanes, 0, sizeof(lanes))
            for index in range(self.codes.shape.size):
                lanes[index & 3][codes[index]] += 1
        totals = {byte: sum([lanes[lane][byte] for lane in range(4)]) for byte in range(256)}
        return {code_of(byte): total for byte, total in totals.items() if total and byte != NO_POSITION_BYTE}

    def example(self, bint side, uint8_t code):
        """The bitboards of the first position with a code."""
        cdef const uint8_t* found = <uint8_t*>memchr(self.codes.by_side[side], code, self.codes.shape.size)
        if not found:
            raise KeyError(code)
        return self.numbering.bitboards(found - self.codes.by_side[side])


@cython.final
cdef class Workspace:
    """The unpacked tables in use. None may be added or removed while another thread works here."""

    def __cinit__(self, Indexer indexer not None):
        self.indexer, self.tables = indexer, {}
        self.space.layout, self.space.rules = &indexer.layout, &indexer.rules

    def __contains__(self, material):
        return material in self.tables

    def add(self, Unpacked table not None):
        self.tables[table.numbering.material] = table
        self.space.by_material[table.numbering.code] = &table.codes

    def keep_only(self, materials):
        for material in [each for each in self.tables if each not in materials]:
            self.space.by_material[(<Unpacked>self.tables.pop(material)).numbering.code] = NULL

    cdef int require_successors(self, Unpacked table) except -1:
        material = table.numbering.material
        if self.tables.get(material) is not table or not material.successors() <= self.tables.keys():
            raise ValueError(f"{material} and all that it leads to must be in the workspace")
        return 0

    def first_fault(self, Unpacked table not None, uint64_t start, uint64_t stop):
        """The side to move and the bitboards of a position in the range that its moves contradict, or None."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef Position position
        cdef uint64_t at, size = table.codes.shape.size
        cdef int total, code
        cdef bint exact = table.codes.shape.pieces <= EXACT_PIECES, faulty = False
        self.require_successors(table)
        with nogil:
            for at in range(start, min(stop, 2 * size)):
                if table.numbering.unrank(at - size * (at >= size), at >= size, &position):
                    total = legal_moves(&self.space.rules.generator, &position, moves)
                    if total and is_drawn_outright(self.space.rules, &position):
                        code = DRAW
                    else:
                        code = code_from_moves(&self.space, &position, moves, total, exact)
                    faulty = code != code_of(table.codes.by_side[0][at])
                    if faulty:
                        break
        return (at // size, table.numbering.bitboards(at % size)) if faulty else None
