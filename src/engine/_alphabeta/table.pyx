"""Owns the transposition table's memory."""
cimport cython

from engine._platform.intrinsics cimport load, prefer_huge_pages, release, reserve


@cython.final
cdef class TranspositionTable:
    def __cinit__(self, unsigned int megabytes):
        if megabytes == 0:
            raise ValueError("a hash table needs at least 1 MB")
        self.size = <size_t>megabytes << 20
        buckets = self.size // (BUCKET * sizeof(uint64_t))
        self.table = Table(<uint64_t*>reserve(self.size), buckets, SHALLOW_BUCKETS, 0)
        if not self.table.entries:
            raise MemoryError(f"no memory for a hash table of {megabytes} MB")
        prefer_huge_pages(self.table.entries, self.size)

    def __dealloc__(self):
        release(self.table.entries, self.size)

    def clear(self):
        with nogil:
            clear(&self.table)

    def next_search(self, unsigned int threads):
        self.table.shallow_buckets = min(max(threads, 1) * <uint64_t>SHALLOW_BUCKETS, self.table.buckets)
        grow_older(&self.table)

    def permille_full(self):
        """Estimated from the last thousand entries, counting those of the current search."""
        cdef int index, used = 0
        cdef uint64_t word
        for index in range(1000):
            word = load(&self.table.entries[BUCKET * self.table.buckets - 1 - index])
            used += word != 0 and <int>(word & (AGES - 1)) == self.table.age
        return used
