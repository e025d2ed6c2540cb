"""The codebooks of format 2, and the decoding of its pages."""
from libc.string cimport memcpy, memset

from engine._platform.intrinsics cimport bit, fold, highest, lowest
from engine.endgame._guess cimport (
    CERTAIN,
    CHANCE_BITS,
    NO_TOKEN,
    REMEMBERED,
    Guess,
    chance_of,
    chance_start,
    learn,
    new_guesser,
    next_guess,
)

cdef enum:
    LENGTHS = 85  # that one symbol can have

# Filled once at import and constant from then on.
cdef Codebook codebooks[256]
cdef uint8_t places[MAX_RUN + 1]
cdef uint8_t first_kings[8][REMEMBERED]


cdef void fill_codebooks() noexcept:
    """A run may end anywhere among positions that are not stored, so round lengths are the most useful."""
    cdef uint16_t lengths[LENGTHS]
    cdef int cost, odd, shift, symbols, symbol, place, token, for_stage, total = 0
    memset(places, 255, sizeof(places))
    for cost in range(64):
        for odd in range(1, 64, 2):
            shift = (cost - 7 * highest(odd)) // 2
            if shift >= 0 and 7 * highest(odd) + 2 * shift == cost and shift < 14 and odd << shift <= MAX_RUN:
                if total < LENGTHS:
                    lengths[total], places[odd << shift] = odd << shift, total
                    total += 1
    for symbols in range(WIN_SYMBOL + 1, MAX_SYMBOLS + 1):
        for_stage, token = min(max(88 // max(symbols - 3, 1), 1), 24), 0
        for symbol in range(symbols):
            for place in range(for_stage if symbol > WIN_SYMBOL else (NO_TOKEN - for_stage * (symbols - 3)) // 3):
                codebooks[symbols].lengths[token], codebooks[symbols].symbols[token] = lengths[place], symbol
                token += 1


cdef void fill_first_kings() noexcept:
    """Sets are in the order of the numbers that their bits make, on any board."""
    cdef uint64_t places, raised
    cdef int kings, number
    for kings in range(1, 8):
        places = bit(kings) - 1
        for number in range(REMEMBERED):
            first_kings[kings][number] = lowest(places)
            raised = places + bit(lowest(places))
            if not raised:
                break
            places = raised | (places ^ raised) >> 2 >> lowest(places)


fill_codebooks()
fill_first_kings()


cdef const Codebook* codebook_for(int symbols) noexcept nogil:
    return &codebooks[symbols & 255]


cdef const uint8_t* places_of_lengths() noexcept nogil:
    return places


cdef Guesser guesser_for(const Key* key, uint64_t page, Memory* memory) noexcept nogil:
    cdef const uint8_t* kings = first_kings[key.rows.kings % 8]
    return new_guesser(memory, codebook_for(key.symbols), kings, key.rows, page * PAGE_SYMBOLS)


cdef inline uint64_t mixed(uint64_t total, const uint8_t* data, size_t size) noexcept nogil:
    """Each step can be undone, so no change to a single word goes unseen."""
    cdef uint64_t word
    cdef size_t at
    for at in range(0, size, 8):
        word = 0
        if size - at >= 8:
            memcpy(&word, data + at, 8)
        else:
            memcpy(&word, data + at, size - at)
        total = (total ^ word) * 0x9E3779B97F4A7C15ULL
        total ^= total >> 29
    return total


cdef uint64_t checksum(
    uint64_t seed, uint64_t number, const void* key, size_t key_size, const void* data, size_t size
) noexcept nogil:
    """Of a page in either format, with its place and the key or codebook that it is read by."""
    seed = fold(seed ^ 0x8BB84B93962EACC9ULL, number ^ 0x4B33A62ED433D4A3ULL)
    return mixed(mixed(seed, <const uint8_t*>key, key_size), <const uint8_t*>data, size)


cdef inline uint32_t mirrored(uint32_t word) noexcept nogil:
    """Its 16 bits in the other order."""
    word = (word >> 1 & 0x5555) | (word & 0x5555) << 1
    word = (word >> 2 & 0x3333) | (word & 0x3333) << 2
    word = (word >> 4 & 0x0F0F) | (word & 0x0F0F) << 4
    return word >> 8 | (word & 0xFF) << 8


cdef void list_code_words(const uint8_t* bits, uint16_t* words) noexcept nogil:
    """The canonical code with those lengths: shorter words first, and then in order of the tokens."""
    cdef uint32_t following[MAX_CODE_BITS + 1]
    cdef uint32_t token, length, count, word = 0
    memset(following, 0, sizeof(following))
    for token in range(256):
        following[bits[token]] += 1
    for length in range(1, MAX_CODE_BITS + 1):
        count, following[length] = following[length], word
        word = 2 * (word + count)
    for token in range(256):
        if bits[token]:
            words[token] = mirrored(following[bits[token]] << 16 - bits[token] & 0xFFFF)
            following[bits[token]] += 1


cdef bint read_key(const uint8_t* data, size_t size, Decoder* decoder) noexcept nogil:
    cdef Key* key = &decoder.key
    cdef size_t at, token = 0
    cdef bint skips = False
    cdef int nibble
    if size <= sizeof(Rows):
        return False
    memset(key, 0, sizeof(Key))
    memcpy(&key.rows, data, sizeof(Rows))
    key.symbols = data[sizeof(Rows)]
    if not WIN_SYMBOL < key.symbols <= MAX_SYMBOLS or not 0 < key.rows.king_sets <= key.rows.lanes:
        return False
    for at in range(2 * sizeof(Rows) + 2, 2 * size):
        nibble = data[at // 2] >> 4 * (at % 2) & 15
        if nibble and not skips and token < 256 * CODES:
            key.bits[token // 256][token % 256] = nibble
        token += nibble + 1 if skips else min(nibble, 1)
        skips = not (skips or nibble)
    make_decoder(key, decoder)
    return True


cdef void make_decoder(const Key* key, Decoder* decoder) noexcept nogil:
    cdef uint16_t words[256]
    cdef int starts[MAX_CODE_BITS + 2]
    cdef int code, token, bits, at
    memset(decoder.quick, 0, sizeof(decoder.quick))
    memset(decoder.counts, 0, sizeof(decoder.counts))
    for code in range(CODES):
        list_code_words(key.bits[code], words)
        for token in range(256):
            decoder.counts[code][key.bits[code][token]] += key.bits[code][token] != 0
        starts[0] = 0
        for bits in range(MAX_CODE_BITS + 1):
            starts[bits + 1] = starts[bits] + decoder.counts[code][bits]
        for token in range(256):
            bits = key.bits[code][token]
            if bits:
                decoder.tokens[code][starts[bits]] = token
                starts[bits] += 1
                at = words[token] if bits <= QUICK_BITS else 1 << QUICK_BITS
                while at < 1 << QUICK_BITS:
                    decoder.quick[code][at] = token << 8 | bits
                    at += 1 << bits


cdef int decode_slowly(const Decoder* decoder, int code, uint64_t ahead) noexcept nogil:
    """What `quick` would hold if it were large enough."""
    cdef int bits, token, word = 0, passed = 0
    for bits in range(1, MAX_CODE_BITS + 1):
        word = 2 * word + (ahead >> bits - 1 & 1)
        if word < decoder.counts[code][bits]:
            token = decoder.tokens[code][passed + word]
            return token << 8 | bits
        word, passed = word - decoder.counts[code][bits], passed + decoder.counts[code][bits]
    return 0


cdef uint32_t decode_page(
    Decoder* decoder, uint64_t number, const uint8_t* page, size_t size, uint8_t* tokens
) noexcept nogil:
    """It reads a code word for every token and uses few, since a wrong turn costs the processor more."""
    cdef Guesser guesser = guesser_for(&decoder.key, number, &decoder.memory)
    cdef Guess guess
    cdef uint64_t chances, ahead, bits_read, bytes_read = PAGE_START + 4
    cdef uint32_t total, words_start, state, share, entry, index
    cdef uint16_t more
    cdef int choice, code, is_low
    memcpy(&total, page + 8, 4)
    memcpy(&words_start, page + 12, 4)
    memcpy(&state, page + PAGE_START, 4)
    bits_read = 8 * <uint64_t>words_start
    for index in range(total):
        if index == PAGE_SYMBOLS or bits_read > 8 * size or bytes_read > size:
            return 0
        guess, code = next_guess(&guesser), code_after(guesser.symbol)
        chances, share = decoder.memory.chances[guess.situation], state % CERTAIN
        choice = (
            <int>(share >= chance_start(chances, 1)) + <int>(share >= chance_start(chances, 2))
            + <int>(share >= chance_start(chances, 3))
        )
        state = chance_of(chances, choice) * (state >> CHANCE_BITS) + share - chance_start(chances, choice)
        memcpy(&more, page + bytes_read, 2)
        is_low = state < LEAST_STATE
        state, bytes_read = state << 16 * is_low | more & -is_low, bytes_read + 2 * is_low
        memcpy(&ahead, page + bits_read // 8, 8)
        ahead >>= bits_read % 8
        entry = decoder.quick[code][ahead % (1 << QUICK_BITS)]
        if not entry | choice:
            entry = decode_slowly(decoder, code, ahead)
        bits_read += entry & 15 & -<int>(choice == 0)
        tokens[index] = (guess.tokens | entry >> 8) >> 8 * choice & 255
        learn(&guesser, &guess, choice, tokens[index])
    return total
