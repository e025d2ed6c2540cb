"""The entry point of perft: its memory, its shared hash table and its stop flag."""
cimport cython
from libc.stdint cimport UINT64_MAX, uint64_t

from engine._bitboard cimport Generator, PerftState
from engine._board cimport BoardCore, refuse_too_many_moves
from engine._moves.perft.walk cimport CountBreadthFirst, Level, Walk
from engine._moves.position cimport MAX_MOVES, Move, Position
from engine._platform.intrinsics cimport prefer_huge_pages, release, reserve, store
from engine._platform.scratch cimport Scratch

from engine._platform.processor import widest

MAX_DEPTH = 64


@cython.final
cdef class LeafCounter:
    """Counts leaves for any number of threads at once, all in one variant."""

    cdef PerftState shared
    cdef uint64_t stopped
    cdef CountBreadthFirst breadth_first

    def __cinit__(self, bint routes, unsigned int hash_mb):
        self.shared = PerftState(&self.stopped, NULL, <uint64_t>hash_mb << 16, routes, False)
        self.breadth_first = <CountBreadthFirst><size_t>widest("engine._moves.perft.breadth").perft_address()
        if hash_mb:
            self.shared.table = <uint64_t*>reserve(16 * self.shared.slots)
            if not self.shared.table:
                raise MemoryError(f"no memory for a hash table of {hash_mb} MB")
            prefer_huge_pages(self.shared.table, 16 * self.shared.slots)

    def __dealloc__(self):
        release(self.shared.table, 16 * self.shared.slots)

    def stop(self):
        """Makes every running and later count return at once, with a meaningless number."""
        store(&self.stopped, 1)

    def count(self, BoardCore board not None, int depth):
        cdef Position position = board.state().position
        cdef Generator generator = board.rule_set.rules.generator
        cdef PerftState state = self.shared
        cdef uint64_t leaves
        cdef Scratch room, levels
        cdef Walk walk
        if not 0 <= depth <= MAX_DEPTH:
            raise ValueError(f"perft depth must be between 0 and {MAX_DEPTH}, not {depth}")
        room = Scratch((depth + 1) * MAX_MOVES * sizeof(Move))
        levels = Scratch((depth + 1) * sizeof(Level))
        walk = Walk(&generator, &state, <Level*>levels.memory, <Move*>room.memory)
        with nogil:
            if state.table:  # It stores each position's own count, which a walk breadth first never has.
                leaves = generator.perft(&position, depth, walk.moves, &state)
            else:
                leaves = self.breadth_first(&walk, &position, depth)
        if state.overflowed:
            refuse_too_many_moves()
        if leaves == UINT64_MAX:
            raise ValueError("the count does not fit in 64 bits, which is the limit")
        return leaves

    def weights(self, BoardCore board not None):
        """How often each legal move counts: once, or once for each of its routes."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef int index, total = board.generate(moves)
        return [moves[index].weight if self.shared.routes else 1 for index in range(total)]
