# What a proof search knows of each position. Threads share the table with no lock: an entry is two words, the second
# mixed into the first, so that a torn one matches no key.
#   first: (key 48 | length 9 | effort 6 | is_doubtful 1) ^ second      second: proof 32 | disproof 32
from libc.stdint cimport uint32_t, uint64_t

from engine._platform.intrinsics cimport high_product, load, prefetch, store

cdef enum:
    IMPOSSIBLE = 0x7FFFFFFF  # the number of what the other number has ruled out
    MAX_LENGTH = 511
    BUCKET_WORDS = 8

cdef struct Finding:  # of whether the attacker wins
    uint32_t proof  # the work that is left to show it, or 0 once it is shown
    uint32_t disproof
    int length  # of a proof's longest line
    int effort  # the logarithm of the nodes that went into it
    bint is_doubtful  # A disproof that rests on a repetition holds only for the line that led to it.

cdef struct Findings:
    uint64_t* words
    uint64_t buckets


cdef inline bint is_settled(const Finding* finding) noexcept nogil:
    return finding.proof == 0 or finding.disproof == 0


cdef inline uint64_t* bucket_of(const Findings* table, uint64_t key) noexcept nogil:
    return table.words + BUCKET_WORDS * high_product(key, table.buckets)


cdef inline void prepare_to_recall(const Findings* table, uint64_t key) noexcept nogil:
    prefetch(bucket_of(table, key))


cdef inline bint read(const uint64_t* entry, uint64_t key, Finding* finding) noexcept nogil:
    """Fills in whatever the entry holds, and says whether that is the key's."""
    cdef uint64_t second = load(entry + 1), first = load(entry) ^ second
    finding[0] = Finding(second >> 32, <uint32_t>second, first >> 7 & MAX_LENGTH, first >> 1 & 63, first & 1)
    return second != 0 and first >> 16 == key << 16 >> 16


cdef inline bint recall(const Findings* table, uint64_t key, Finding* finding) noexcept nogil:
    """Leaves `finding` as it is if the table has nothing."""
    cdef const uint64_t* bucket = bucket_of(table, key)
    cdef Finding found
    cdef int slot
    for slot in range(0, BUCKET_WORDS, 2):
        if read(bucket + slot, key, &found):
            finding[0] = found
            return True
    return False


cdef inline void remember(const Findings* table, uint64_t key, const Finding* finding) noexcept nogil:
    """Replaces the position's own entry, unless that is settled, or else the one that is cheapest to find again."""
    cdef uint64_t* bucket = bucket_of(table, key)
    cdef uint64_t second = <uint64_t>finding.proof << 32 | finding.disproof
    cdef int slot, worth, chosen = 0, least = 1 << 20
    cdef Finding old
    for slot in range(0, BUCKET_WORDS, 2):
        if read(bucket + slot, key, &old):
            if is_settled(&old) and not (old.is_doubtful and is_settled(finding)):
                return
            chosen = slot
            break
        worth = old.effort + 4 * is_settled(&old) if old.proof | old.disproof else -1
        if worth < least:
            chosen, least = slot, worth
    store(bucket + chosen, (key << 16 | finding.length << 7 | finding.effort << 1 | finding.is_doubtful) ^ second)
    store(bucket + chosen + 1, second)
