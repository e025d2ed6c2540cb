"""Writes the streams of format 1, which _stream.pxd describes."""
cimport cython
from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from engine._platform.intrinsics cimport lowest
from engine._platform.scratch cimport Scratch
from engine.endgame._pages cimport checksum
from engine.endgame._stream cimport PAGE, PAGE_BLOCKS, PAGE_HEADER, PageEntry

import struct

cdef uint64_t EACH_BYTE = 0x0101010101010101ULL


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
            total = checksum(self.seed, number, &self.codebook, sizeof(Codebook), page, size)
        return page[:size], total

    def join(self, list pages not None):
        """The stream of these encoded pages."""
        start = sizeof(Codebook) + (len(pages) + 1) * sizeof(PageEntry)
        parts = [(<char*>&self.codebook)[:sizeof(Codebook)]]
        for page, total in [*pages, (b"", 0)]:
            parts.append(struct.pack("<QQ", start, total))
            start += len(page)
        return b"".join(parts + [page for page, _ in pages])
