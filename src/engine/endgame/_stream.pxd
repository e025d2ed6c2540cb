# A sequence of small numbers in a file, run-length coded in pages, that is read at any place.
#
# In format 1 a stream is a Codebook, a directory with an entry for each page and one for the end, and the pages. A page
# holds PAGE_BLOCKS + 1 16-bit offsets and then its blocks' tokens. A token is one byte and stands for a run of one
# symbol; the last of a block runs to the block's end. In format 2 it is 64 bits for the start of each part and for the
# end, and then the parts that _pages.pxd describes. Numbers are little-endian.
#
# The file is neither mapped nor kept open: a page is copied to the cache when it has passed its checksum. So the file
# may be replaced or cut short at any time.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from engine.endgame._cache cimport Cache
from engine.endgame._guess cimport Codebook

cdef enum:
    BLOCK = 1024  # symbols
    UNREAD = -1  # for a page that is damaged, or that is not in the cache when the disk is barred

cdef enum:  # of format 1
    PAGE_BLOCKS = 32
    PAGE = 32768  # symbols
    PAGE_HEADER = 66  # bytes

cdef struct PageEntry:  # of format 1
    uint64_t start  # from the start of the stream
    uint64_t checksum  # of the seed, the page's number, the codebook and the page

cdef struct Stream:
    const char* path
    uint64_t offset  # in the file
    uint64_t size
    uint64_t seed
    uint64_t key  # sets its pages apart in a cache
    bint has_parts  # as in format 2
    bint damaged
    Codebook codebook  # of format 1

cdef struct Address:  # of a symbol
    Stream* stream
    uint64_t part
    uint64_t index
    uint64_t place  # of its page in the cache, if a prefetch has found that; or else 0

cdef class Reader:
    cdef Stream stream
    cdef bytes path
    cdef readonly uint64_t length

# Reading a symbol waits for memory three times. This starts the first, the second or the third of those waits.
cdef void prefetch_symbol(const Cache* cache, Address* address, int step) noexcept nogil
cdef int read_symbol(Cache* cache, const Address* address, bint may_wait) noexcept nogil  # or UNREAD
