# A compressed sequence of small numbers that is read at any place, without a cache or a lock.
#
# A stream is a Codebook, a directory with an entry for each page and one for the end, and the pages. A page holds
# PAGE_BLOCKS + 1 16-bit offsets and then its blocks' tokens. A token is one byte and stands for a run of one symbol;
# the last of a block runs to the block's end. Numbers are little-endian.
from libc.stdint cimport uint8_t, uint16_t, uint64_t

cdef enum:
    BLOCK = 1024  # symbols
    PAGE_BLOCKS = 32
    PAGE = 32768  # symbols
    PAGE_HEADER = 66  # bytes
    ANY_SYMBOL = 128  # to the encoder: this place is never read
    DAMAGED = -1

cdef struct Codebook:
    uint16_t lengths[256]
    uint8_t symbols[256]

cdef struct PageEntry:
    uint64_t start  # from the start of the stream
    uint64_t checksum  # of the seed, the page's number, the codebook and the page

cdef struct Stream:
    const uint8_t* data
    uint64_t size
    uint64_t seed
    uint8_t* trusted  # by page. Threads may race to set one, but they all write the same.
    bint damaged

cdef class Reader:
    cdef Stream stream
    cdef const uint8_t[::1] view
    cdef readonly uint64_t length

cdef class Encoder:
    cdef Codebook codebook
    cdef uint8_t longest[ANY_SYMBOL][BLOCK + 1]  # the token for the longest run of a symbol that fits a length
    cdef uint64_t seed
    cdef int encode_block(self, const uint8_t* symbols, uint8_t* tokens) noexcept nogil
    cdef tuple encode_page(self, const uint8_t* symbols, uint64_t number)

cdef int read_symbol(Stream* stream, uint64_t index) noexcept nogil  # or DAMAGED
