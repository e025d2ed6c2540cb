from libc.stdint cimport intptr_t, uint8_t, uint32_t, uint64_t

ctypedef uint64_t Bits

cdef extern from "_platform/intrinsics.h" nogil:
    int count "ch_count"(Bits bits) noexcept
    int lowest "ch_lowest"(Bits bits) noexcept  # bits != 0
    int highest "ch_highest"(Bits bits) noexcept  # bits != 0
    uint64_t high_product "ch_high_product"(uint64_t a, uint64_t b) noexcept
    uint64_t load "ch_load"(const uint64_t* address) noexcept  # relaxed atomic
    void store "ch_store"(uint64_t* address, uint64_t value) noexcept  # relaxed atomic
    uint64_t acquire "ch_acquire"(const uint64_t* address) noexcept  # sees all that was written before it was published
    void publish "ch_publish"(uint64_t* address, uint64_t value) noexcept
    void fence "ch_fence"() noexcept  # no read passes a read across it, and no write a write
    void prefetch "ch_prefetch"(const void* address) noexcept
    void require "ch_require"(bint condition) noexcept  # aborts in a checked build, vanishes otherwise
    double now "ch_now"() noexcept  # monotonic seconds
    void* reserve "ch_reserve"(size_t size) noexcept
    void release "ch_release"(void* memory, size_t size) noexcept
    void prefer_huge_pages "ch_prefer_huge_pages"(void* memory, size_t size) noexcept
    # For reading, or -1. `path` is in the system's own encoding, which on Windows is UTF-16.
    intptr_t open_file "ch_open_file"(const void* path) noexcept
    bint read_at "ch_read_at"(intptr_t file, uint64_t offset, void* buffer, uint32_t size) noexcept
    void close_file "ch_close_file"(intptr_t file) noexcept
    int instruction_level "ch_instruction_level"() noexcept


cdef inline Bits bit(int square) noexcept nogil:
    return (<Bits>1) << square


cdef inline uint64_t fold(uint64_t a, uint64_t b) noexcept nogil:
    """Both halves of the 128-bit product, mixed."""
    return (a * b) ^ high_product(a, b)


cdef inline uint64_t random_stream(uint64_t seed, uint64_t number) noexcept nogil:
    """The starting state for one of many numbered uses of a seed."""
    return fold(seed ^ 0x8BB84B93962EACC9ULL, number ^ 0x4B33A62ED433D4A3ULL)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return fold(fold(state[0], 0xD6E8FEB86659FD93ULL) ^ state[0], 0xA24BAED4963EE407ULL)


cdef inline uint64_t random_below(uint64_t* state, uint64_t limit) noexcept nogil:
    return high_product(next_random(state), limit)
