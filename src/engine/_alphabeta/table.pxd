# The transposition table. An entry is one 64-bit word, so threads share the table with no lock and no torn entry:
#   check 24 | score 16 | move 12 | depth 7 | bound 2 | age 3
# The check is the key's low bits and the bucket comes from its high bits. A false match can cost a score but never
# legality: the stored move only picks among generated ones.
#
# Most nodes are shallow, and waiting for memory would be a sixth of the search's time. So they keep to the table's
# first buckets, which stay in the processor's cache.
from libc.stdint cimport int16_t, uint64_t
from libc.string cimport memset

from engine._moves.position cimport Move
from engine._platform.intrinsics cimport high_product, load, store

cdef enum:
    BUCKET = 4  # entries
    AGES = 8
    SHALLOW = 2  # the most depth of a shallow node
    SHALLOW_BUCKETS = 8192  # for each thread
    NO_BOUND = 0
    UPPER = 1
    LOWER = 2
    EXACT = 3

cdef struct Table:
    uint64_t* entries
    uint64_t buckets
    uint64_t shallow_buckets
    int age

cdef struct Entry:
    int score
    int move  # a move_code, or 0
    int depth
    int bound

cdef class TranspositionTable:
    cdef Table table
    cdef size_t size


cdef inline int move_code(const Move* move) noexcept nogil:
    """12 bits and never 0. Captures may share their ends, so they go by their place in the list."""
    return (move.target & 7) << 9 | 256 | move.place if move.captured else move.origin << 6 | move.target


cdef inline uint64_t* bucket_of(const Table* table, uint64_t key, int depth) noexcept nogil:
    return table.entries + BUCKET * high_product(key, table.buckets if depth > SHALLOW else table.shallow_buckets)


cdef inline Entry unpack(uint64_t word) noexcept nogil:
    return Entry(<int16_t>(word >> 24), (word >> 12) & 0xFFF, (word >> 5) & 0x7F, (word >> 3) & 3)


cdef inline uint64_t word_in(const uint64_t* bucket, uint64_t key) noexcept nogil:
    cdef uint64_t word, found = 0
    cdef int slot
    for slot in range(BUCKET):
        word = load(&bucket[slot])
        found = word if word >> 40 == key & 0xFFFFFF else found
    return found


cdef inline Entry probe(const Table* table, uint64_t key, int depth) noexcept nogil:
    """The position's entry for a node of that depth, or one with NO_BOUND."""
    cdef uint64_t word = word_in(bucket_of(table, key, depth), key)
    if depth > SHALLOW and not word:
        word = word_in(bucket_of(table, key, SHALLOW), key)
    return unpack(word)


cdef inline void save(const Table* table, uint64_t key, Entry entry) noexcept nogil:
    """Replaces the position's own entry, or else the shallowest, counting each search of age as four plies."""
    cdef uint64_t* bucket = bucket_of(table, key, entry.depth)
    cdef uint64_t word
    cdef int slot, worth, chosen = 0, least = 1 << 20
    cdef Entry old
    for slot in range(BUCKET):
        word = load(&bucket[slot])
        old = unpack(word)
        if word >> 40 == key & 0xFFFFFF:
            if old.depth > entry.depth + 3 and entry.bound != EXACT and <int>(word & (AGES - 1)) == table.age:
                return
            if not entry.move:
                entry.move = old.move
            chosen = slot
            break
        worth = old.depth - 4 * ((table.age - <int>(word & (AGES - 1))) & (AGES - 1)) if word else -4 * AGES
        chosen = slot if worth < least else chosen
        least = min(worth, least)
    store(
        &bucket[chosen],
        key << 40 | <uint64_t>(entry.score & 0xFFFF) << 24 | entry.move << 12 | entry.depth << 5 | entry.bound << 3
        | table.age,
    )


cdef inline void clear(Table* table) noexcept nogil:
    memset(table.entries, 0, table.buckets * BUCKET * sizeof(uint64_t))
    table.age = 0


cdef inline void grow_older(Table* table) noexcept nogil:
    table.age = (table.age + 1) & (AGES - 1)
