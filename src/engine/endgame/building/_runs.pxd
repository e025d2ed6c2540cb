from libc.stdint cimport uint8_t, uint64_t

from engine.endgame._guess cimport Codebook
from engine.endgame._stream cimport BLOCK

cdef enum:
    ANY_SYMBOL = 128  # this place is never read

cdef class Encoder:
    cdef Codebook codebook
    cdef uint8_t longest[ANY_SYMBOL][BLOCK + 1]  # the token for the longest run of a symbol that fits a length
    cdef uint64_t seed
    cdef int encode_block(self, const uint8_t* symbols, uint8_t* tokens) noexcept nogil
    cdef tuple encode_page(self, const uint8_t* symbols, uint64_t number)
