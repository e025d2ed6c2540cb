"""Owns the transposition table's memory."""
cimport cython

from engine._intrinsics cimport load, prefer_huge_pages, release, reserve


@cython.final
cdef class TranspositionTable:
    def __cinit__(self, unsigned int megabytes):
        if megabytes == 0:
            raise ValueError("a hash table needs at least 1 MB")
        self.size = <size_t>megabytes << 20
        self.allocate()

    def __dealloc__(self):
        release(self.table.entries, self.size)

    cdef int allocate(self) except -1:
        cdef void* memory = reserve(self.size)
        if not memory:
            raise MemoryError(f"no memory for a hash table of {self.size >> 20} MB")
        prefer_huge_pages(memory, self.size)
        release(self.table.entries, self.size)
        self.table = Table(<uint64_t*>memory, self.size // (BUCKET * sizeof(uint64_t)), 0)
        return 0

    def clear(self):
        """Fresh pages come zeroed, so this takes no time however large the table is. No search may be running."""
        self.allocate()

    def next_search(self):
        grow_older(&self.table)

    def permille_full(self):
        """Estimated from the first thousand entries, counting those of the current search."""
        cdef int index, used = 0
        cdef uint64_t word
        for index in range(1000):
            word = load(&self.table.entries[index])
            used += word != 0 and <int>(word & (AGES - 1)) == self.table.age
        return used
