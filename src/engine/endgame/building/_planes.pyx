"""The memory that a build works in, and an account of it."""
cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memmove, memset

from engine._platform.intrinsics cimport prefer_huge_pages, release, reserve

cdef enum:
    SYSTEM_PAGE = 4096
    SLACK = 32  # bytes, since rows are read four words at a time
    OBJECTS = 400  # bytes that go with a plane, roughly
    HUGE = 1 << 21
    LARGE = 1 << 14  # bytes from which memory comes straight from the system, so that it also goes back there

LARGE_WORDS = (LARGE - SLACK) // 8


@cython.final
cdef class Ledger:
    """Counts the bytes of the planes that exist. `make_room()` precedes a new one, and may raise to stop.

    A large plane's memory is kept as a spare for the next of its size, since the system is slow to hand out pages.
    """

    def __cinit__(self, make_room):
        self.make_room = make_room

    def __dealloc__(self):
        for index in range(self.spare_count):
            release(self.spares[index].memory, self.spares[index].size)

    def limit_spares(self, long long most):
        cdef Spare oldest
        while self.spare_count and self.spare > most:
            oldest = self.remove_spare(0)
            with nogil:
                release(oldest.memory, oldest.size)

    cdef void count(self, size_t size, int sign) noexcept:
        if size >= LARGE:
            self.large += sign * <long long>size
            self.mappings += sign
        else:
            self.small += sign * <long long>(size + OBJECTS)

    cdef Spare remove_spare(self, int index) noexcept:
        cdef Spare spare = self.spares[index]
        self.spare_count, self.spare = self.spare_count - 1, self.spare - spare.size
        memmove(self.spares + index, self.spares + index + 1, (self.spare_count - index) * sizeof(Spare))
        return spare

    cdef void* take_spare(self, size_t size) noexcept:
        cdef int index
        for index in range(self.spare_count - 1, -1, -1):
            if self.spares[index].size == size:
                return self.remove_spare(index).memory
        return NULL

    cdef void add_spare(self, void* memory, size_t size) noexcept:
        cdef Spare oldest = self.remove_spare(0) if self.spare_count == MAX_SPARES else Spare(NULL, 0)
        self.spares[self.spare_count] = Spare(memory, size)
        self.spare_count, self.spare = self.spare_count + 1, self.spare + size
        release(oldest.memory, oldest.size)


cdef inline size_t bytes_for(size_t words) noexcept:
    cdef size_t size = 8 * words + SLACK
    return size if size < LARGE else (size + SYSTEM_PAGE - 1) // SYSTEM_PAGE * SYSTEM_PAGE


@cython.final
@cython.no_gc
cdef class Plane:
    """It starts as zeros."""

    def __cinit__(self, Ledger ledger not None, size_t rows, size_t words):
        cdef size_t size = bytes_for(rows * words)
        self.ledger, self.rows, self.words = ledger, rows, words
        ledger.count(size, 1)
        self.bits = <Bits*>(ledger.take_spare(size) if size >= LARGE else calloc(size, 1))
        ledger.make_room()
        if size >= LARGE and not self.bits:
            self.bits = <Bits*>reserve(size)
            if self.bits and size >= HUGE:
                prefer_huge_pages(self.bits, size)
        if not self.bits:
            raise MemoryError(f"no memory for {size >> 20} MB more to solve an endgame table")
        if size >= LARGE:
            with nogil:  # New pages too: one that is read before it is written interrupts every core.
                memset(self.bits, 0, size)

    def __dealloc__(self):
        cdef size_t size = bytes_for(self.rows * self.words)
        if self.ledger is not None:
            self.ledger.count(size, -1)
        if size < LARGE:
            free(self.bits)
        elif self.bits:
            self.ledger.add_spare(self.bits, size)


cdef inline void swap_corners(Bits* tile, int width, Bits mask) noexcept nogil:
    cdef int start, row
    cdef Bits moved
    for start in range(32 // width):
        for row in range(2 * width * start, 2 * width * start + width):
            moved = (tile[row] >> width ^ tile[row + width]) & mask
            tile[row + width] ^= moved
            tile[row] ^= moved << width


cdef void transpose_tile(Bits* tile) noexcept nogil:
    """Of 64 words."""
    swap_corners(tile, 32, 0x00000000FFFFFFFFULL)
    swap_corners(tile, 16, 0x0000FFFF0000FFFFULL)
    swap_corners(tile, 8, 0x00FF00FF00FF00FFULL)
    swap_corners(tile, 4, 0x0F0F0F0F0F0F0F0FULL)
    swap_corners(tile, 2, 0x3333333333333333ULL)
    swap_corners(tile, 1, 0x5555555555555555ULL)


cdef void transpose(const Bits* source, size_t rows, size_t lanes, Bits* result) noexcept nogil:
    """Adds the source's bits to the result, which has its lanes as rows."""
    cdef size_t band, across, down, at, words = words_for(lanes), result_words = words_for(rows)
    cdef Bits tile[64]
    cdef Bits some
    for band in range(0, result_words, 8):  # so that each cache line of the result is written in one go
        for across in range(words):
            for down in range(band, min(band + 8, result_words)):
                some = 0
                for at in range(64):
                    tile[at] = source[(64 * down + at) * words + across] if 64 * down + at < rows else 0
                    some |= tile[at]
                if some:
                    transpose_tile(tile)
                    for at in range(min(lanes - 64 * across, <size_t>64)):
                        result[(64 * across + at) * result_words + down] |= tile[at]
