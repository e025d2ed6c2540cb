"""Reads a part from the bytes that _pages.pxd describes."""
cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from engine._platform.intrinsics cimport Bits
from engine._platform.scratch cimport Scratch
from engine.endgame._guess cimport Codebook
from engine.endgame._pages cimport (
    LOSS_SYMBOL,
    MAX_STORED,
    PAGE_START,
    PAGE_SYMBOLS,
    PAGE_WORDS,
    WIN_SYMBOL,
    Decoder,
    checksum,
    codebook_for,
    decode_page,
    page_number,
    read_key,
)
from engine.endgame.building._part cimport MAX_DIGITS, Part
from engine.endgame.building._planes cimport Plane


cdef inline Bits digit_of(int symbol, int plane) noexcept nogil:
    """A part's planes are its wins, its losses, and the digits of its stages."""
    if plane < 2:
        return symbol == LOSS_SYMBOL if plane else symbol >= WIN_SYMBOL
    return max(symbol - WIN_SYMBOL, 0) >> plane - 2 & 1


cdef void fill(
    const Codebook* codebook, const uint8_t* tokens, uint32_t total, int plane, Bits* bits, size_t words
) noexcept nogil:
    """Marks where a plane changes, and then spreads those marks upwards."""
    cdef uint8_t digits[256]
    cdef uint32_t index, at = 0
    cdef Bits marks, last = 0
    cdef int step
    memset(bits, 0, 8 * words)
    for index in range(256):
        digits[index] = digit_of(codebook.symbols[index], plane)
    for index in range(total):
        if at >= 64 * words:
            break
        bits[at // 64] ^= (digits[tokens[index]] ^ last) << at % 64
        last, at = digits[tokens[index]], at + codebook.lengths[tokens[index]]
    last = 0
    for index in range(words):
        marks = bits[index]
        for step in range(6):
            marks ^= marks << (1 << step)
        bits[index] = marks ^ last
        last ^= 0 - (marks >> 63)


cdef struct Reading:
    Decoder decoder
    uint8_t page[MAX_STORED + 8]
    uint8_t tokens[PAGE_SYMBOLS]
    Bits bits[PAGE_WORDS]


@cython.final
cdef class Unpacker:
    """Of the bytes of a part with so many words, and that number in its table."""
    cdef bytes data
    cdef uint64_t seed, number
    cdef size_t words, pages, key_size
    cdef Scratch scratch
    cdef Reading* room
    cdef const uint8_t* start
    cdef size_t size
    cdef bint has_key

    def __cinit__(self, bytes data not None, uint64_t seed, uint64_t number, size_t words):
        self.data, self.start, self.size, self.seed, self.number = data, data, len(data), seed, number
        self.words, self.pages = words, (words + PAGE_WORDS - 1) // PAGE_WORDS
        self.scratch = Scratch(sizeof(Reading))
        self.room = <Reading*>self.scratch.memory
        self.key_size = int.from_bytes(data[:2], "little")
        self.has_key = 2 + self.key_size + 4 * (self.pages + 1) <= self.size and read_key(
            self.start + 2, self.key_size, &self.room.decoder
        )

    cdef uint32_t load(self, size_t page) noexcept nogil:
        """A page's size, or 0 if it fails its checksum."""
        cdef uint8_t* copy = self.room.page
        cdef uint32_t bounds[2]
        cdef uint32_t size
        cdef uint64_t total
        if not self.has_key:
            return 0
        memcpy(bounds, self.start + 2 + self.key_size + 4 * page, 8)
        size = bounds[1] - bounds[0]
        if not (bounds[0] < bounds[1] <= self.size and PAGE_START <= size <= MAX_STORED):
            return 0
        memcpy(copy, self.start + bounds[0], size)
        total = checksum(self.seed, page_number(self.number, page), self.start + 2, self.key_size, copy + 8, size - 8)
        return 0 if memcmp(&total, copy, 8) else size

    cdef uint32_t decode(self, size_t page) noexcept nogil:
        """Its number of tokens, or 0."""
        cdef uint32_t size = self.load(page)
        return decode_page(&self.room.decoder, page, self.room.page, size, self.room.tokens) if size else 0

    cdef void fill(self, size_t page, uint32_t total, int plane, Bits* bits) noexcept nogil:
        cdef size_t words = min(self.words - page * PAGE_WORDS, <size_t>PAGE_WORDS)
        fill(codebook_for(self.room.decoder.key.symbols), self.room.tokens, total, plane, bits, words)

    cdef int check_size(self, Part part) except -1:
        if self.words != part.won.rows * part.won.words:
            raise ValueError("the part is of another size")
        return 0

    def is_sound(self):
        cdef size_t page = 0
        with nogil:
            while page < self.pages and self.load(page):
                page += 1
        return page == self.pages

    def unpack(self, Part part not None):
        """Gives the part its values, which are right only in quiet positions. False if the bytes are not sound."""
        cdef size_t page
        cdef uint32_t total = 0
        self.check_size(part)
        with nogil:
            for page in range(self.pages):
                total = self.decode(page)
                if not total:
                    break
                self.fill(page, total, 0, part.won.bits + page * PAGE_WORDS)
                self.fill(page, total, 1, part.lost.bits + page * PAGE_WORDS)
        return total != 0

    def agrees_with(self, Part part not None):
        """On the value and the stage of every quiet position, which the part must still have."""
        cdef const Bits* planes[2 + MAX_DIGITS]
        cdef const Bits* quiet = part.quiet.bits if part.quiet is not None else NULL
        cdef size_t page, word, first
        cdef uint32_t total
        cdef int plane, digits = len(part.stages)
        cdef Bits differences = 0
        self.check_size(part)
        if not (quiet and self.has_key) or (self.room.decoder.key.symbols - WIN_SYMBOL - 1) >> digits:
            return False
        solved = [part.won, part.lost, *part.stages]
        for plane in range(len(solved)):
            planes[plane] = (<Plane>solved[plane]).bits
        with nogil:
            for page in range(self.pages):
                total, first = self.decode(page), page * PAGE_WORDS
                differences |= total == 0
                for plane in range(2 + digits):
                    self.fill(page, total, plane, self.room.bits)
                    for word in range(min(self.words - first, <size_t>PAGE_WORDS)):
                        differences |= (self.room.bits[word] ^ planes[plane][first + word]) & quiet[first + word]
        return differences == 0
