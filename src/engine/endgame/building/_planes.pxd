# Matrices of bits, a bit for each position of a part (see _index.pxd).
from engine._platform.intrinsics cimport Bits

cdef enum:
    MAX_SPARES = 256

cdef struct Spare:
    void* memory
    size_t size

cdef class Ledger:
    cdef readonly long long large, small, spare  # bytes
    cdef readonly int mappings  # one for each large plane
    cdef object make_room
    cdef Spare spares[MAX_SPARES]  # the oldest first
    cdef int spare_count
    cdef void count(self, size_t size, int sign) noexcept
    cdef Spare remove_spare(self, int index) noexcept
    cdef void* take_spare(self, size_t size) noexcept
    cdef void add_spare(self, void* memory, size_t size) noexcept

cdef class Plane:
    cdef Bits* bits
    cdef size_t rows
    cdef size_t words  # in a row
    cdef Ledger ledger

cdef void transpose_tile(Bits* tile) noexcept nogil
cdef void transpose(const Bits* source, size_t rows, size_t lanes, Bits* result) noexcept nogil


cdef inline size_t words_for(size_t lanes) noexcept nogil:
    return (lanes + 63) // 64
