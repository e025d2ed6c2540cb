"""Run-length coding, with a checksum for each page that is tested when the page is first read."""
cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)
from libc.string cimport memcpy

from engine._platform.intrinsics cimport acquire, fold, lowest, prefetch, publish, read_at, release, reserve
from engine._platform.scratch cimport Scratch

import os
import struct
import sys

cdef uint64_t EACH_BYTE = 0x0101010101010101ULL


cdef uint64_t checksum(uint64_t total, const uint8_t* data, uint64_t size) noexcept nogil:
    """Each step can be undone, so no change to a single word goes unseen. `size` is a multiple of 8."""
    cdef uint64_t word, at
    for at in range(0, size, 8):
        memcpy(&word, data + at, 8)
        total = (total ^ word) * 0x9E3779B97F4A7C15ULL
        total ^= total >> 29
    return total


cdef uint64_t page_checksum(
    uint64_t seed, uint64_t number, const Codebook* codebook, const uint8_t* page, uint64_t size
) noexcept nogil:
    seed = fold(seed ^ 0x8BB84B93962EACC9ULL, number ^ 0x4B33A62ED433D4A3ULL)
    return checksum(checksum(seed, <const uint8_t*>codebook, sizeof(Codebook)), page, size)


cdef inline const PageEntry* page_entry(const Stream* stream, uint64_t number) noexcept nogil:
    return <const PageEntry*>(stream.data + sizeof(Codebook)) + number


cdef bint fetch(Stream* stream, uint64_t start, uint64_t end) noexcept nogil:
    cdef uint64_t chunk, at, size
    if not stream.data:
        stream.data = <uint8_t*>reserve(stream.size)
    for chunk in range(start // CHUNK, (end - 1) // CHUNK + 1):
        at = chunk * CHUNK
        size = min(stream.size - at, <uint64_t>CHUNK)
        if not stream.loaded[chunk] and not (
            stream.data and read_at(stream.path, stream.offset + at, stream.data + at, size)
        ):
            return False
        stream.loaded[chunk] = True
    return True


cdef bint is_sound(Stream* stream, uint64_t number) noexcept nogil:
    """Tests the bounds as well, so that not even a forged checksum leads outside the file."""
    cdef uint64_t start = sizeof(Codebook) + number * sizeof(PageEntry), end = start + 2 * sizeof(PageEntry)
    cdef const PageEntry* entry
    cdef const uint16_t* offsets
    cdef int block
    if not (fetch(stream, 0, sizeof(Codebook)) and fetch(stream, start, end)):
        return False
    entry = page_entry(stream, number)
    start, end = entry.start, (entry + 1).start
    if (start | end) % 8 or end > stream.size or start >= end or end - start < PAGE_HEADER:
        return False
    if not fetch(stream, start, end):
        return False
    offsets = <const uint16_t*>(stream.data + start)
    for block in range(PAGE_BLOCKS):
        if not offsets[block] < offsets[block + 1] <= end - start:
            return False
    return entry.checksum == page_checksum(
        stream.seed, number, <const Codebook*>stream.data, stream.data + start, end - start
    )


cdef void test_page(Stream* stream, uint64_t number) noexcept nogil:
    cdef const PageEntry* entry
    PyThread_acquire_lock(stream.lock, WAIT_LOCK)
    if is_sound(stream, number):
        entry = page_entry(stream, number)
        publish(&stream.extents[number], entry.start * PAGE_ROOM + ((entry + 1).start - entry.start) % PAGE_ROOM)
    else:
        stream.damaged = True
    PyThread_release_lock(stream.lock)


cdef inline bint trust(Stream* stream, uint64_t number) noexcept nogil:
    if not stream.damaged and not acquire(&stream.extents[number]):
        test_page(stream, number)
    return not stream.damaged


cdef void prefetch_symbol(const Stream* stream, uint64_t index) noexcept nogil:
    """Blocks of a page are of a size, roughly, so the tokens can be on their way before their offset has arrived."""
    cdef uint64_t extent = acquire(&stream.extents[index // PAGE]), block = index % PAGE // BLOCK
    cdef const uint8_t* page
    cdef const uint8_t* guess
    if extent:
        page = stream.data + extent // PAGE_ROOM
        guess = page + PAGE_HEADER + (extent - PAGE_HEADER) % PAGE_ROOM * block // PAGE_BLOCKS
        prefetch(page + 2 * block)
        prefetch(guess - 32)
        prefetch(guess + 32)
        prefetch(guess + 96)


cdef int read_symbol(Stream* stream, uint64_t index) noexcept nogil:
    cdef const Codebook* codebook
    cdef const uint16_t* lengths
    cdef const uint8_t* page
    cdef const uint8_t* token
    cdef const uint8_t* last
    cdef int four, ahead = index % BLOCK, block = index % PAGE // BLOCK
    if not trust(stream, index // PAGE):
        return DAMAGED
    prefetch_symbol(stream, index)
    codebook = <const Codebook*>stream.data
    lengths = &codebook.lengths[0]
    page = stream.data + acquire(&stream.extents[index // PAGE]) // PAGE_ROOM
    token = page + (<const uint16_t*>page)[block]
    last = page + (<const uint16_t*>page)[block + 1] - 1
    while last - token >= 4:
        four = lengths[token[0]] + lengths[token[1]] + lengths[token[2]] + lengths[token[3]]
        if four > ahead:
            break
        ahead -= four
        token += 4
    while token < last and lengths[token[0]] <= ahead:
        ahead -= lengths[token[0]]
        token += 1
    return codebook.symbols[token[0]]


cdef uint64_t find_symbol(Stream* stream, uint64_t index, uint64_t end, int least) noexcept nogil:
    cdef const Codebook* codebook
    cdef const uint8_t* page
    cdef const uint16_t* offsets
    cdef uint64_t start, stop, block_end
    cdef int token
    while index < end and trust(stream, index // PAGE):
        codebook = <const Codebook*>stream.data
        page = stream.data + acquire(&stream.extents[index // PAGE]) // PAGE_ROOM
        offsets = <const uint16_t*>page + index % PAGE // BLOCK
        start = index - index % BLOCK
        block_end = start + BLOCK
        for token in range(offsets[0], offsets[1]):
            stop = start + codebook.lengths[page[token]] if token + 1 < offsets[1] else block_end
            if stop > index and codebook.symbols[page[token]] >= least:
                return max(start, index)
            start = stop
        index = block_end
    return index


def page_count(length):
    return (length + PAGE - 1) // PAGE


@cython.final
cdef class Reader:
    """A stream of `length` symbols that takes `size` bytes of a file, of which it reads nothing yet."""

    def __cinit__(self, path, uint64_t offset, uint64_t size, uint64_t length, uint64_t seed):
        cdef uint64_t pages = page_count(length)
        if size < sizeof(Codebook) + (pages + 1) * sizeof(PageEntry):
            raise ValueError("a stream is too short")
        name = os.path.abspath(path) + "\0"
        self.path = name.encode("utf-16-le", "surrogatepass") if sys.platform == "win32" else os.fsencode(name)
        self.length = length
        self.stream = Stream(self.path, offset, size, seed, PyThread_allocate_lock(), NULL, NULL, NULL, False)
        self.stream.extents = <uint64_t*>PyMem_Calloc(pages * sizeof(uint64_t) + size // CHUNK + 1, 1)
        if not self.stream.extents or not self.stream.lock:
            raise MemoryError("no memory to open an endgame table")
        self.stream.loaded = <uint8_t*>(self.stream.extents + pages)

    def __dealloc__(self):
        PyMem_Free(self.stream.extents)
        release(self.stream.data, self.stream.size)
        if self.stream.lock:
            PyThread_free_lock(self.stream.lock)

    @property
    def damaged(self):
        """Whether a page that was read failed its test."""
        return self.stream.damaged

    def check(self):
        """Tests every page now."""
        cdef uint64_t number, pages = page_count(self.length)
        with nogil:
            for number in range(pages):
                trust(&self.stream, number)


cdef inline int run_end(const uint8_t* symbols, int start, int symbol) noexcept nogil:
    """The first place in the block that is read and holds another symbol. Reads up to 7 bytes beyond the block."""
    cdef uint64_t word, others
    while start < BLOCK:
        memcpy(&word, symbols + start, 8)
        others = ~word & 0x80 * EACH_BYTE
        if symbol != ANY_SYMBOL:
            others &= ((word ^ symbol * EACH_BYTE) & 0x7F * EACH_BYTE) + 0x7F * EACH_BYTE
        if others:
            return min(start + lowest(others) // 8, <int>BLOCK)
        start += 8
    return BLOCK


cdef list run_lengths(int total):
    """Every short length, then ever wider steps."""
    lengths = [1]
    while len(lengths) < total:
        growth = (<int>BLOCK / <double>lengths[len(lengths) - 1]) ** (1.0 / (total - len(lengths) + 2))
        lengths.append(max(lengths[len(lengths) - 1] + 1, round(lengths[len(lengths) - 1] * growth)))
    return lengths


@cython.final
cdef class Encoder:
    """`weights` says how much of the codebook each symbol deserves."""

    def __cinit__(self, list weights not None, uint64_t seed):
        cdef int symbol, length, fits, token = 0
        if not 0 < len(weights) <= ANY_SYMBOL:
            raise ValueError(f"a stream has up to {ANY_SYMBOL} symbols")
        self.seed = seed
        for symbol, weight in enumerate(weights):
            for length in run_lengths(1 + int((256 - len(weights)) * weight / sum(weights))):
                self.codebook.lengths[token], self.codebook.symbols[token] = length, symbol
                for fits in range(length, BLOCK + 1):
                    self.longest[symbol][fits] = token
                token += 1

    cdef int encode_block(self, const uint8_t* symbols, uint8_t* tokens) noexcept nogil:
        cdef int symbol, end, token, filler, total = 0, at = 0, first = run_end(symbols, 0, ANY_SYMBOL)
        while True:
            symbol = symbols[first] if first < BLOCK else 0
            end = run_end(symbols, first, symbol)
            if end == BLOCK:
                tokens[total] = self.longest[symbol][1]
                return total + 1
            while at <= first or run_end(symbols, at, ANY_SYMBOL) < end:
                token = self.longest[symbol][end - at]
                if at < first:  # Symbol 0 has the most lengths, so it may cross a gap in fewer tokens.
                    filler = self.longest[0][first - at]
                    token = filler if self.codebook.lengths[filler] > self.codebook.lengths[token] else token
                tokens[total] = token
                total += 1
                at += self.codebook.lengths[token]
            first = end

    cdef tuple encode_page(self, const uint8_t* symbols, uint64_t number):
        """The bytes and checksum of a page of symbols, which 8 more readable bytes must follow."""
        cdef Scratch room = Scratch(PAGE_HEADER + PAGE + 8)
        cdef uint8_t* page = <uint8_t*>room.memory
        cdef uint16_t offsets[PAGE_BLOCKS + 1]
        cdef int block, size = PAGE_HEADER
        cdef uint64_t total
        with nogil:
            offsets[0] = size
            for block in range(PAGE_BLOCKS):
                size += self.encode_block(symbols + block * BLOCK, page + size)
                offsets[block + 1] = size
            memcpy(page, offsets, PAGE_HEADER)
            while size % 8:
                page[size] = 0
                size += 1
            total = page_checksum(self.seed, number, &self.codebook, page, size)
        return page[:size], total

    def join(self, list pages not None):
        """The stream of these encoded pages."""
        start = sizeof(Codebook) + (len(pages) + 1) * sizeof(PageEntry)
        parts = [(<char*>&self.codebook)[:sizeof(Codebook)]]
        for page, total in [*pages, (b"", 0)]:
            parts.append(struct.pack("<QQ", start, total))
            start += len(page)
        return b"".join(parts + [page for page, _ in pages])
