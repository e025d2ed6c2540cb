"""Bounds the memory that the pages of tables take."""
cimport cython
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)
from libc.string cimport memcpy

from engine._platform.intrinsics cimport prefer_huge_pages, publish, release, reserve, store

from engine._support.checks import MAX_ENDGAME_CACHE_MB, check_range

cdef enum:
    BYTES_PER_BUCKET = 2048  # of the whole


cdef void add_page(Cache* cache, uint64_t key, const uint8_t* page, size_t size) noexcept nogil:
    cdef uint64_t place, hash = hashed(key)
    cdef Slot* bucket = bucket_for(cache, hash)
    cdef Slot* oldest = bucket
    cdef int way
    PyThread_acquire_lock(cache.lock, WAIT_LOCK)
    place = cache.written if cache.written % ROUND < cache.lines else (cache.written // ROUND + 1) * ROUND
    store(&cache.written, place + (size + LINE - 1) // LINE)
    fence()
    memcpy(<uint8_t*>page_at(cache, place), page, size)
    for way in range(WAYS):
        if bucket[way].check ^ bucket[way].place == hash:
            oldest = bucket + way
            break
        if bucket[way].place < oldest.place:
            oldest = bucket + way
    store(&oldest.check, hash ^ place)
    publish(&oldest.place, place)
    store(&cache.loads, cache.loads + 1)
    PyThread_release_lock(cache.lock)


@cython.final
cdef class PageCache:
    """It takes memory only as it fills."""

    def __cinit__(self, megabytes):
        cdef uint64_t size = check_range("EndgameCache", megabytes, 1, MAX_ENDGAME_CACHE_MB) << 20
        cdef uint64_t buckets = size // BYTES_PER_BUCKET, for_slots = buckets * WAYS * sizeof(Slot)
        cdef uint8_t* memory = <uint8_t*>reserve(size)
        if not memory:
            raise MemoryError(f"no memory for an endgame cache of {megabytes} MB")
        prefer_huge_pages(memory, size)
        self.cache = Cache(
            memory + for_slots, <Slot*>memory, (size - for_slots - MAX_PAGE_BYTES) // LINE, buckets, ROUND, 0,
            PyThread_allocate_lock(),
        )
        if not self.cache.lock:
            raise MemoryError("no memory for an endgame cache")

    def __dealloc__(self):
        release(self.cache.slots, self.cache.buckets * BYTES_PER_BUCKET)
        if self.cache.lock:
            PyThread_free_lock(self.cache.lock)

    @property
    def loads(self):
        """How many pages were read from files."""
        return load(&self.cache.loads)
