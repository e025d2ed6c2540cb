# The pages that were read last, in a ring of a fixed size. Any number of threads may use it at once.
#
# Readers take no lock. A place tells the round as well as the line, so a reader can tell afterwards whether the ring
# has come round to what it read. Until then it may have read anything, and the ring has room behind it for that.
from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport uint8_t, uint64_t

from engine._platform.intrinsics cimport acquire, fence, high_product, load

cdef enum:
    WAYS = 4
    LINE = 64  # bytes
    ROUND = 1 << 30  # lines that a round counts as, which is more than the ring has
    MAX_PAGE_BYTES = 300_000

cdef struct Slot:
    uint64_t check  # the page's hash ^ its place, so that half a write passes for nothing
    uint64_t place

cdef struct Cache:
    uint8_t* ring
    Slot* slots
    uint64_t lines  # in which a page can start
    uint64_t buckets  # of WAYS slots
    uint64_t written  # a place: nothing from here on has been written
    uint64_t loads  # how many pages were added
    PyThread_type_lock lock

cdef class PageCache:
    cdef Cache cache

cdef void add_page(Cache* cache, uint64_t key, const uint8_t* page, size_t size) noexcept nogil


cdef inline uint64_t hashed(uint64_t key) noexcept nogil:
    """No two keys have the same."""
    key *= 0x9E3779B97F4A7C15ULL
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline Slot* bucket_for(const Cache* cache, uint64_t hash) noexcept nogil:
    return cache.slots + WAYS * high_product(hash, cache.buckets)


cdef inline bint is_intact(const Cache* cache, uint64_t place) noexcept nogil:
    """Whether all that has been read of the page there was its own."""
    fence()
    return load(&cache.written) <= place + ROUND


cdef inline uint64_t find_page(const Cache* cache, uint64_t key) noexcept nogil:
    """Its place, or 0."""
    cdef uint64_t place, hash = hashed(key), found = 0
    cdef const Slot* bucket = bucket_for(cache, hash)
    cdef int way
    for way in range(WAYS):
        place = acquire(&bucket[way].place)
        found = max(found, place & -<uint64_t>(load(&bucket[way].check) ^ place == hash))  # with no branch to miss
    return found


cdef inline const uint8_t* page_at(const Cache* cache, uint64_t place) noexcept nogil:
    return cache.ring + LINE * (place % ROUND)
