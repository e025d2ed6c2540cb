"""Turns a part into the bytes that _pages.pxd describes."""
cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memmove, memset

from engine._platform.intrinsics cimport Bits, highest, lowest
from engine._platform.scratch cimport Scratch
from engine.endgame._guess cimport (
    CHANCE_BITS,
    GUESSES,
    Codebook,
    Guess,
    Guesser,
    Memory,
    Rows,
    chance_of,
    chance_start,
    guess_at,
    lane_after,
    learn,
    next_guess,
)
from engine.endgame._pages cimport (
    CODES,
    DRAW_SYMBOL,
    LEAST_STATE,
    LOSS_SYMBOL,
    MAX_CODE_BITS,
    MAX_KEY,
    MAX_RUN,
    MAX_STORED,
    MAX_SYMBOLS,
    PAGE_START,
    PAGE_SYMBOLS,
    PAGE_WORDS,
    WIN_SYMBOL,
    Key,
    checksum,
    code_after,
    codebook_for,
    guesser_for,
    list_code_words,
    page_number,
    places_of_lengths,
)
from engine.endgame.building._part cimport MAX_DIGITS, Part
from engine.endgame.building._planes cimport Plane

import struct

cdef enum:
    ENDS_TRIED = 4

cdef struct Run:  # It may end anywhere between these places, since nothing there is stored.
    uint32_t least
    uint32_t most
    int symbol

cdef struct Share:  # of a choice
    uint16_t start
    uint16_t size

cdef struct Room:  # for one page
    Run runs[PAGE_SYMBOLS + 1]
    Share shares[PAGE_SYMBOLS]
    uint16_t unguessed[PAGE_SYMBOLS]  # 256 * the code + the token
    uint8_t page[MAX_STORED + 8]
    Memory memory


cdef int by_value(const void* one, const void* other) noexcept nogil:
    return 1 if (<const uint64_t*>one)[0] > (<const uint64_t*>other)[0] else -1


cdef void choose_bits(const uint64_t* counts, uint8_t* bits) noexcept nogil:
    """Huffman's lengths, from counts that are flattened until none is too long."""
    cdef uint64_t leaves[256]
    cdef uint64_t weights[512]
    cdef uint16_t parents[512]
    cdef int token, node, leaf, inner, pick, _, total = 0, flattening = 0, longest = MAX_CODE_BITS + 1
    for token in range(256):
        if counts[token]:
            leaves[total] = counts[token] << 8 | token
            total += 1
    qsort(leaves, total, sizeof(uint64_t), by_value)
    while total and longest > MAX_CODE_BITS:
        for node in range(total):
            weights[node] = max(leaves[node] >> 8, <uint64_t>1 << flattening)
        leaf, inner = 0, total
        for node in range(total, 2 * total - 1):
            weights[node] = 0
            for _ in range(2):
                pick = leaf if leaf < total and (inner == node or weights[leaf] <= weights[inner]) else inner
                leaf, inner = leaf + (pick < total), inner + (pick >= total)
                weights[node], parents[pick] = weights[node] + weights[pick], node
        weights[2 * total - 2] = 0  # From here on they are depths.
        for node in range(2 * total - 3, -1, -1):
            weights[node] = weights[parents[node]] + 1
        longest, flattening = 0, flattening + 1
        for node in range(total):
            bits[leaves[node] & 255] = max(weights[node], <uint64_t>1)
            longest = max(longest, <int>weights[node])


cdef bytes written_key(const Key* key):
    cdef const uint8_t* bits = key.bits[0]
    cdef uint8_t data[MAX_KEY]
    cdef int unused, nibbles = 2 * sizeof(Rows) + 2, token = 0, end = 256 * CODES
    memset(data, 0, sizeof(data))
    memcpy(data, &key.rows, sizeof(Rows))
    data[sizeof(Rows)] = key.symbols
    while end and not bits[end - 1]:
        end -= 1
    while token < end:
        unused = 0
        while unused < 16 and not bits[token + unused]:
            unused += 1
        nibbles += unused > 0
        data[nibbles // 2] |= (unused - 1 if unused else bits[token]) << 4 * (nibbles % 2)
        nibbles, token = nibbles + 1, token + max(unused, 1)
    return (<char*>data)[:(nibbles + 1) // 2]


@cython.final
cdef class Packer:
    cdef Part part
    cdef const Bits* stages[MAX_DIGITS]
    cdef int digits
    cdef const Codebook* codebook
    cdef const uint8_t* places
    cdef uint8_t first_tokens[MAX_SYMBOLS]
    cdef uint8_t token_counts[MAX_SYMBOLS]
    cdef uint64_t counts[CODES * 256]
    cdef uint16_t words[CODES][256]
    cdef Key key

    def __cinit__(self, Part part not None, int stage_plies):
        cdef int token, symbol
        self.part, self.digits = part, len(part.stages)
        for token in range(self.digits):
            self.stages[token] = (<Plane>part.stages[token]).bits
        self.key.symbols = WIN_SYMBOL + 1 + part.longest // stage_plies
        self.key.rows = Rows(64 * part.won.words, part.movers.ranks.king_sets, part.movers.group.kings)
        self.codebook, self.places = codebook_for(self.key.symbols), places_of_lengths()
        for token in range(255, -1, -1):
            if self.codebook.lengths[token]:
                symbol = self.codebook.symbols[token]
                self.first_tokens[symbol], self.token_counts[symbol] = token, self.token_counts[symbol] + 1

    def pack(self, uint64_t seed, uint64_t number):
        """`number` is the part's in its table."""
        cdef Scratch scratch = Scratch(sizeof(Room))
        cdef Room* room = <Room*>scratch.memory
        cdef size_t page, size, unguessed, key_size, words = self.part.won.rows * self.part.won.words
        cdef const char* key_bytes
        cdef uint64_t total
        cdef int code
        pages = []
        for page in range((words + PAGE_WORDS - 1) // PAGE_WORDS):
            with nogil:
                self.find_runs(page * PAGE_WORDS, min(words - page * PAGE_WORDS, <size_t>PAGE_WORDS), room.runs)
                size = write_choices(room, self.choose_tokens(page, room, &unguessed))
            pages.append(((<char*>room.page)[:size], (<char*>room.unguessed)[:2 * unguessed]))
        for code in range(CODES):
            choose_bits(self.counts + 256 * code, self.key.bits[code])
            list_code_words(self.key.bits[code], self.words[code])
        key = written_key(&self.key)
        key_bytes, key_size, starts = key, len(key), [2 + len(key) + 4 * len(pages) + 4]
        for page, (choices, tokens) in enumerate(pages):
            size, unguessed = len(choices), len(tokens) // 2
            memcpy(room.page, <const char*>choices, size)
            memcpy(room.unguessed, <const char*>tokens, 2 * unguessed)
            with nogil:
                size += self.write_code_words(room.unguessed, unguessed, room.page + size)
                total = checksum(seed, page_number(number, page), key_bytes, key_size, room.page + 8, size - 8)
                memcpy(room.page, &total, 8)
            pages[page] = (<char*>room.page)[:size]
            starts.append(starts[page] + size)
        return b"".join([struct.pack(f"<H{len(key)}s{len(starts)}I", len(key), key, *starts), *pages])

    cdef void find_runs(self, size_t start, size_t words, Run* run) noexcept nogil:
        """The last need not go anywhere, so its `least` is 0."""
        cdef const Bits* quiet = self.part.quiet.bits + start
        cdef const Bits* won = self.part.won.bits + start
        cdef const Bits* lost = self.part.lost.bits + start
        cdef Bits stored, changes, late, before
        cdef uint32_t word, place, least = 0
        cdef int digit, symbol = DRAW_SYMBOL
        for word in range(words):
            stored, late = quiet[word], 0
            changes = changes_in(won[word], stored, symbol >= WIN_SYMBOL)
            changes |= changes_in(lost[word], stored, symbol == LOSS_SYMBOL)
            for digit in range(self.digits):
                late |= self.stages[digit][start + word]
            for digit in range(self.digits if late or symbol > WIN_SYMBOL else 0):
                before = max(symbol - WIN_SYMBOL, 0) >> digit & 1
                changes |= changes_in(self.stages[digit][start + word], stored, before)
            while changes:
                place, before = lowest(changes), stored & (changes ^ (changes - 1)) >> 1
                changes &= changes - 1
                least = 64 * word + highest(before | 1) + 1 if before else least
                run[0] = Run(least, 64 * word + place, symbol)
                run += least > 0
                symbol = DRAW_SYMBOL + (won[word] >> place & 1) - (lost[word] >> place & 1)
                for digit in range(self.digits if late >> place & 1 else 0):
                    symbol += (self.stages[digit][start + word] >> place & 1) << digit
            least = 64 * word + highest(stored | 1) + 1 if stored else least
        run[0] = Run(0, PAGE_SYMBOLS, symbol)

    cdef uint32_t choose_tokens(self, uint64_t page, Room* room, size_t* unguessed) noexcept nogil:
        """Returns how many the runs take."""
        cdef Guesser guesser = guesser_for(&self.key, page, &room.memory)
        cdef const Run* run = room.runs
        cdef Guess guess
        cdef uint64_t chances
        cdef uint32_t at = 0, total = 0
        cdef int choice, token, entry
        unguessed[0] = 0
        while True:
            guess = next_guess(&guesser)
            choice = lowest(self.fitting(&guess, run, at) | 16) & 3
            token = guess.tokens >> 8 * choice & 255
            if not choice:
                token = self.token_for(&guesser, run, at)
                entry = 256 * code_after(guesser.symbol) + token
                room.unguessed[unguessed[0]] = entry
                unguessed[0] += 1
                self.counts[entry] += 1
            chances = room.memory.chances[guess.situation]
            room.shares[total] = Share(chance_start(chances, choice), chance_of(chances, choice))
            total += 1
            if not run.least:
                return total
            learn(&guesser, &guess, choice, token)
            at += self.codebook.lengths[token]
            run += at >= run.least

    cdef inline int fitting(self, const Guess* guess, const Run* run, uint32_t at) noexcept nogil:
        """A bit for each choice whose token would finish the run."""
        cdef int choice, token, found = 0
        cdef uint32_t end
        for choice in range(1, GUESSES + 1):
            token = guess.tokens >> 8 * choice & 255
            end = at + self.codebook.lengths[token]
            found |= <int>(
                (self.codebook.symbols[token] == run.symbol) & (end > at) & (end >= run.least) & (end <= run.most)
            ) << choice
        return found

    cdef inline int token_for(self, const Guesser* guesser, const Run* run, uint32_t at) noexcept nogil:
        """One after which the next can be guessed, or else the one with the roundest length."""
        cdef uint32_t length, tried, longest = min(run.most - at, <uint32_t>MAX_RUN)
        cdef int shift, known = self.token_counts[run.symbol]
        cdef Guess guess
        if not run.least:
            return self.first_tokens[run.symbol]
        shift = highest((run.least - at - 1) ^ (run.most - at))
        length = min((run.most - at) >> shift << shift, <uint32_t>MAX_RUN)
        for tried in range(min(run.most - run.least + 1, <uint32_t>ENDS_TRIED) if run.most > run.least else 0):
            if at + longest == run.most and self.places[longest - tried] < known:
                guess = guess_at(guesser, lane_after(guesser, longest - tried), run.symbol)
                if self.fitting(&guess, run + 1, run.most - tried):
                    length = longest - tried
                    break
        while self.places[length] >= known:
            length = length & (length - 1) or length // 2
        return self.first_tokens[run.symbol] + self.places[length]

    cdef size_t write_code_words(self, const uint16_t* tokens, size_t total, uint8_t* start) noexcept nogil:
        cdef uint8_t* end = start
        cdef uint64_t waiting = 0
        cdef uint32_t bits = 0
        cdef size_t index
        for index in range(total):
            waiting |= <uint64_t>self.words[tokens[index] >> 8][tokens[index] & 255] << bits
            bits += self.key.bits[tokens[index] >> 8][tokens[index] & 255]
            memcpy(end, &waiting, 8)
            end, waiting, bits = end + bits // 8, waiting >> (bits & ~7U), bits % 8
        return end - start + (bits > 0)


cdef uint32_t write_choices(Room* room, uint32_t total) noexcept nogil:
    """All of a page before its code words, but for the checksum. They are coded last first, to be read in order."""
    cdef uint8_t* end = room.page + MAX_STORED
    cdef uint8_t* start = end
    cdef uint32_t index, size, state = LEAST_STATE
    cdef Share share
    cdef int is_full
    for index in range(total):
        share = room.shares[total - 1 - index]
        is_full = state >> 32 - CHANCE_BITS >= share.size
        memcpy(start - 2, &state, 2)
        start, state = start - 2 * is_full, state >> 16 * is_full
        state = (state // share.size << CHANCE_BITS) + state % share.size + share.start
    size = PAGE_START + 4 + (end - start)
    memmove(room.page + PAGE_START + 4, start, end - start)
    memcpy(room.page + 8, &total, 4)
    memcpy(room.page + 12, &size, 4)
    memcpy(room.page + PAGE_START, &state, 4)
    return size


cdef inline Bits changes_in(Bits plane, Bits stored, Bits before) noexcept nogil:
    """The stored places whose bit differs from the last stored one. A carry takes each across the gap after it."""
    return ((~stored + ((plane & stored) << 1 | before)) ^ plane) & stored
