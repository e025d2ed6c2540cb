# Guesses at a page's next token (see _pages.pxd), which its writer and its reader make alike.
#
# A row differs little from the last, and a king that is lost on a square is mostly lost there wherever the others
# stand. So the guesses are the last tokens that began in the same lane, with the same kings, and with the first king
# on the same square. How often each is right is learnt along the page.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

cdef enum:
    NO_TOKEN = 255
    GUESSES = 3  # A choice is 0 for none of them, or else the number of one.
    CHANCE_BITS = 15
    CERTAIN = 1 << 15
    REMEMBERED = 1 << 16  # lanes
    SITUATIONS = 256

cdef struct Codebook:
    uint16_t lengths[256]
    uint8_t symbols[256]

cdef struct Rows:  # of a part
    uint32_t lanes  # with those that fill the last word
    uint32_t king_sets
    uint32_t kings

cdef struct Memory:
    uint8_t by_lane[REMEMBERED]
    uint8_t by_kings[REMEMBERED]
    uint8_t by_square[256][4]  # and by the symbol before
    uint64_t chances[SITUATIONS]  # where each choice's share of CERTAIN starts, 16 bits each
    uint8_t seen[SITUATIONS]

cdef struct Guesser:
    Memory* memory
    const Codebook* codebook
    const uint8_t* first_kings  # by the number of a set of kings
    Rows rows
    uint64_t reciprocal  # of the number of those sets
    uint32_t lane  # in which the next token begins
    int symbol  # of the last token
    bint was_right

cdef struct Guess:
    uint8_t* sources[GUESSES]
    uint32_t tokens  # a byte for each choice
    int situation


cdef inline Guesser new_guesser(
    Memory* memory, const Codebook* codebook, const uint8_t* first_kings, Rows rows, uint64_t start
) noexcept nogil:
    cdef int situation
    memset(memory.by_lane, NO_TOKEN, REMEMBERED if rows.lanes > REMEMBERED else rows.lanes)
    # In longer rows the reciprocal is not exact.
    memset(memory.by_kings, NO_TOKEN, REMEMBERED if rows.lanes > REMEMBERED else rows.king_sets)
    memset(memory.by_square, NO_TOKEN, sizeof(memory.by_square))
    memset(memory.seen, 0, sizeof(memory.seen))
    for situation in range(SITUATIONS):
        memory.chances[situation] = 0x6000400020000000ULL
    return Guesser(
        memory, codebook, first_kings, rows, (1ULL << 32) // rows.king_sets + 1, start % rows.lanes, NO_TOKEN, False
    )


cdef inline uint32_t lane_after(const Guesser* guesser, uint32_t length) noexcept nogil:
    length += guesser.lane
    return length if length < guesser.rows.lanes else length % guesser.rows.lanes


cdef inline Guess guess_at(const Guesser* guesser, uint32_t lane, int symbol_before) noexcept nogil:
    """With no situation yet."""
    cdef uint32_t kings = (lane - (lane * guesser.reciprocal >> 32) * guesser.rows.king_sets) % REMEMBERED
    cdef Guess guess
    guess.sources[0] = &guesser.memory.by_lane[lane % REMEMBERED]
    guess.sources[1] = &guesser.memory.by_kings[kings]
    guess.sources[2] = &guesser.memory.by_square[guesser.first_kings[kings]][min(symbol_before, 3)]
    guess.tokens = guess.sources[0][0] << 8 | guess.sources[1][0] << 16 | <uint32_t>guess.sources[2][0] << 24
    return guess


cdef inline Guess next_guess(const Guesser* guesser) noexcept nogil:
    cdef Guess guess = guess_at(guesser, guesser.lane, guesser.symbol)
    cdef int first = guess.sources[0][0], second = guess.sources[1][0], third = guess.sources[2][0]
    cdef const Codebook* codebook = guesser.codebook
    guess.situation = (
        <int>((first != NO_TOKEN) & (codebook.symbols[first] != guesser.symbol))
        | <int>((second != NO_TOKEN) & (codebook.symbols[second] != guesser.symbol)) << 1
        | <int>(first == second) << 2 | <int>(first == third) << 3 | <int>(second == third) << 4
        | <int>(codebook.lengths[first] > 4) << 5 | <int>(codebook.lengths[third] > 4) << 6 | guesser.was_right << 7
    )
    return guess


cdef inline uint32_t chance_start(uint64_t chances, int choice) noexcept nogil:
    return chances >> 16 * choice & 0xFFFF


cdef inline uint32_t chance_of(uint64_t chances, int choice) noexcept nogil:
    return chance_start(chances >> 16 | <uint64_t>CERTAIN << 48, choice) - chance_start(chances, choice)


cdef inline void learn(Guesser* guesser, const Guess* guess, int choice, int token) noexcept nogil:
    """The chances move towards this choice, fast at first, and each other one keeps a little."""
    cdef Memory* memory = guesser.memory
    cdef int seen = memory.seen[guess.situation], pace = 2 + (seen > 2) + (seen > 8) + (seen > 24)
    cdef uint64_t chances = memory.chances[guess.situation], fields = 0x0001000100010000ULL * (0xFFFF >> pace)
    cdef uint64_t aim = 0x00C0008000400000ULL + (0x7F007F007F000000ULL << 16 * choice)
    memory.chances[guess.situation] = chances - (chances >> pace & fields) + (aim >> pace & fields)
    memory.seen[guess.situation] = seen + (seen < 255)
    guess.sources[0][0] = guess.sources[1][0] = guess.sources[2][0] = token
    guesser.lane = lane_after(guesser, guesser.codebook.lengths[token])
    guesser.symbol, guesser.was_right = guesser.codebook.symbols[token], choice != 0
