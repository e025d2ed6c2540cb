# A compressed sequence of small numbers that is read at any place.
#
# A stream is a Codebook, a directory with an entry for each page and one for the end, and the pages. A page holds
# PAGE_BLOCKS + 1 16-bit offsets and then its blocks' tokens. A token is one byte and stands for a run of one symbol;
# the last of a block runs to the block's end. Numbers are little-endian.
#
# Its file is neither mapped nor kept open: each chunk is copied when first needed. So the file may be replaced or cut
# short at any time, and what has passed its checksum cannot change afterwards.
from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport uint8_t, uint16_t, uint64_t

cdef enum:
    BLOCK = 1024  # symbols
    PAGE_BLOCKS = 32
    PAGE = 32768  # symbols
    PAGE_HEADER = 66  # bytes
    PAGE_ROOM = 65536  # bytes that its offsets can reach
    ANY_SYMBOL = 128  # to the encoder: this place is never read
    DAMAGED = -1
    CHUNK = 65536  # bytes

cdef struct Codebook:
    uint16_t lengths[256]
    uint8_t symbols[256]

cdef struct PageEntry:
    uint64_t start  # from the start of the stream
    uint64_t checksum  # of the seed, the page's number, the codebook and the page

cdef struct Stream:
    const char* path
    uint64_t offset  # in the file
    uint64_t size
    uint64_t seed
    PyThread_type_lock lock  # held to change the rest, which is only when a page is first read
    uint8_t* data  # NULL until then
    uint8_t* loaded  # by chunk
    uint64_t* extents  # by page: 0 until it has passed its test, then its start * PAGE_ROOM + its size
    bint damaged

cdef class Reader:
    cdef Stream stream
    cdef bytes path
    cdef readonly uint64_t length

cdef class Encoder:
    cdef Codebook codebook
    cdef uint8_t longest[ANY_SYMBOL][BLOCK + 1]  # the token for the longest run of a symbol that fits a length
    cdef uint64_t seed
    cdef int encode_block(self, const uint8_t* symbols, uint8_t* tokens) noexcept nogil
    cdef tuple encode_page(self, const uint8_t* symbols, uint64_t number)

cdef void prefetch_symbol(const Stream* stream, uint64_t index) noexcept nogil
cdef int read_symbol(Stream* stream, uint64_t index) noexcept nogil  # or DAMAGED
# The first place from `index` on whose symbol is at least `least` or is damaged, or else one from `end` on.
cdef uint64_t find_symbol(Stream* stream, uint64_t index, uint64_t end, int least) noexcept nogil
