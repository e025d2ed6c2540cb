"""Reads symbols from the files of either format, through a cache."""
cimport cython
from libc.stdint cimport intptr_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy

from engine._platform.intrinsics cimport close_file, open_file, prefetch, read_at
from engine._platform.scratch cimport Scratch
from engine.endgame._cache cimport add_page, bucket_for, find_page, hashed, is_intact, page_at
from engine.endgame._pages cimport (
    MAX_KEY,
    MAX_RUN,
    MAX_STORED,
    PAGE_BITS,
    PAGE_START,
    PAGE_SYMBOLS,
    Decoder,
    checksum,
    codebook_for,
    decode_page,
    page_number,
    read_key,
)

import os
import sys

CODEBOOK_BYTES = sizeof(Codebook)

# In the cache a page has its number of symbols, then for each block and for the end the token that the block starts in
# and how many of its symbols belong to earlier blocks, and then the tokens.
cdef enum:
    MAX_BLOCKS = 256
    TOKEN_SHIFT = 14

cdef struct Loading:
    uint32_t page[2 + MAX_BLOCKS + (PAGE_SYMBOLS >> 2)]
    uint8_t stored[MAX_STORED + 8]
    uint8_t stored_key[2 + MAX_KEY]
    Decoder decoder


cdef inline uint64_t page_of(const Address* address) noexcept nogil:
    return address.index >> PAGE_BITS if address.stream.has_parts else address.index // PAGE


cdef inline uint64_t key_of(const Address* address) noexcept nogil:
    return address.stream.key | page_number(address.part, page_of(address))


cdef inline uint32_t blocks_of(const Stream* stream) noexcept nogil:
    return MAX_BLOCKS if stream.has_parts else PAGE_BLOCKS


cdef inline bint read_within(
    const Stream* stream, intptr_t file, uint64_t start, void* buffer, uint64_t size
) noexcept nogil:
    """So that not even a forged checksum leads outside the stream."""
    return start <= stream.size and size <= stream.size - start and read_at(file, stream.offset + start, buffer, size)


cdef size_t load_plain(const Stream* stream, intptr_t file, uint64_t number, Loading* room) noexcept nogil:
    """A page of format 1. Returns its size in the cache, or 0."""
    cdef PageEntry entries[2]
    cdef const uint16_t* offsets = <const uint16_t*>room.stored
    cdef uint64_t size
    cdef int block
    if not read_within(stream, file, sizeof(Codebook) + number * sizeof(PageEntry), entries, sizeof(entries)):
        return 0
    size = entries[1].start - entries[0].start
    if not (PAGE_HEADER <= size <= 2 * PAGE and read_within(stream, file, entries[0].start, room.stored, size)):
        return 0
    if entries[0].checksum != checksum(stream.seed, number, &stream.codebook, sizeof(Codebook), room.stored, size):
        return 0
    for block in range(PAGE_BLOCKS + 1):
        if not (offsets[block - 1] if block else PAGE_HEADER - 1) < offsets[block] <= size:
            return 0
        room.page[1 + block] = <uint32_t>(offsets[block] - PAGE_HEADER) << TOKEN_SHIFT
    memcpy(room.page + PAGE_BLOCKS + 2, room.stored + PAGE_HEADER, size - PAGE_HEADER)
    return 4 * (PAGE_BLOCKS + 2) + size - PAGE_HEADER


cdef size_t load_coded(
    const Stream* stream, intptr_t file, uint64_t part, uint64_t number, Loading* room
) noexcept nogil:
    """The same for format 2."""
    cdef uint64_t ends[2]
    cdef uint32_t bounds[2]
    cdef uint64_t total
    cdef uint32_t size, key_size
    cdef uint8_t* tokens = <uint8_t*>(room.page + MAX_BLOCKS + 2)
    if not read_within(stream, file, 8 * part, ends, sizeof(ends)) or ends[1] - ends[0] < 2:
        return 0
    size = min(ends[1] - ends[0], <uint64_t>sizeof(room.stored_key))
    if not read_within(stream, file, ends[0], room.stored_key, size):
        return 0
    key_size = room.stored_key[0] | room.stored_key[1] << 8
    if key_size + 2 > size or not read_within(stream, file, ends[0] + 2 + key_size + 4 * number, bounds, 8):
        return 0
    size = bounds[1] - bounds[0]
    if not (PAGE_START <= size <= MAX_STORED and read_within(stream, file, ends[0] + bounds[0], room.stored, size)):
        return 0
    total = checksum(stream.seed, page_number(part, number), room.stored_key + 2, key_size, room.stored + 8, size - 8)
    if memcmp(&total, room.stored, 8) or not read_key(room.stored_key + 2, key_size, &room.decoder):
        return 0
    size = decode_page(&room.decoder, number, room.stored, size, tokens)
    if size:
        room.page[0] = room.decoder.key.symbols
        index_blocks(codebook_for(room.page[0]), tokens, size, room.page + 1)
    return 4 * (MAX_BLOCKS + 2) + size if size else 0


cdef void index_blocks(
    const Codebook* codebook, const uint8_t* tokens, uint32_t total, uint32_t* starts
) noexcept nogil:
    cdef uint32_t block, token = 0, start = 0
    for block in range(MAX_BLOCKS + 1):
        while token + 1 < total and start + codebook.lengths[tokens[token]] <= block * BLOCK:
            start += codebook.lengths[tokens[token]]
            token += 1
        starts[block] = token << TOKEN_SHIFT | (block * BLOCK - start) % MAX_RUN


cdef size_t load_page(const Address* address, Loading* room) noexcept nogil:
    cdef Stream* stream = address.stream
    cdef intptr_t file = -1 if stream.damaged else open_file(stream.path)
    cdef size_t size = 0
    if file != -1:
        if stream.has_parts:
            size = load_coded(stream, file, address.part, page_of(address), room)
        else:
            size = load_plain(stream, file, page_of(address), room)
        close_file(file)
    if not size:
        stream.damaged = True
    return size


cdef inline int symbol_in(const uint32_t* page, const Address* address) noexcept nogil:
    cdef const Stream* stream = address.stream
    cdef const uint32_t* start = page + 1 + (address.index // BLOCK & blocks_of(stream) - 1)
    cdef const uint8_t* tokens = <const uint8_t*>(page + blocks_of(stream) + 2)
    cdef const uint8_t* token = tokens + (start[0] >> TOKEN_SHIFT)
    cdef const uint8_t* last = tokens + (start[1] >> TOKEN_SHIFT) - (not stream.has_parts)
    cdef const Codebook* codebook = codebook_for(page[0]) if stream.has_parts else &stream.codebook
    cdef const uint16_t* lengths = &codebook.lengths[0]
    cdef int four, ahead = address.index % BLOCK + start[0] % MAX_RUN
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


cdef void prefetch_symbol(const Cache* cache, Address* address, int step) noexcept nogil:
    cdef const uint32_t* page
    cdef const uint32_t* start
    cdef const uint8_t* token
    if step == 0:
        prefetch(bucket_for(cache, hashed(key_of(address))))
        return
    if step == 1:
        address.place = find_page(cache, key_of(address))
    page = <const uint32_t*>page_at(cache, address.place)
    start = page + 1 + (address.index // BLOCK & blocks_of(address.stream) - 1)
    if step == 1:
        prefetch(page)
        prefetch(start)
    else:
        token = <const uint8_t*>(page + blocks_of(address.stream) + 2) + (start[0] >> TOKEN_SHIFT)
        prefetch(token)
        prefetch(token + 64)


cdef int read_from_file(Cache* cache, const Address* address) noexcept nogil:
    cdef Loading* room = <Loading*>malloc(sizeof(Loading))
    cdef size_t size = load_page(address, room) if room else 0
    cdef int symbol = UNREAD
    if size:
        add_page(cache, key_of(address), <const uint8_t*>room.page, size)
        symbol = symbol_in(room.page, address)
    free(room)
    return symbol


cdef int read_symbol(Cache* cache, const Address* address, bint may_wait) noexcept nogil:
    cdef uint64_t place = address.place or find_page(cache, key_of(address))
    cdef int symbol
    if place:
        symbol = symbol_in(<const uint32_t*>page_at(cache, place), address)
        if is_intact(cache, place):
            return symbol
    return read_from_file(cache, address) if may_wait else UNREAD


def page_count(length):
    """In format 1."""
    return (length + PAGE - 1) // PAGE


@cython.final
cdef class Reader:
    """A stream that takes `size` bytes of a file. Its `length` is in symbols if it has a codebook, or else in parts."""

    def __cinit__(self, path, uint64_t offset, uint64_t size, uint64_t length, uint64_t seed, bytes codebook=None):
        if codebook is None and size < 8 * (length + 1):
            raise ValueError("a stream is too short")
        if codebook is not None:
            if len(codebook) != sizeof(Codebook) or size < len(codebook) + (page_count(length) + 1) * sizeof(PageEntry):
                raise ValueError("a stream is too short")
            memcpy(&self.stream.codebook, <const char*>codebook, sizeof(Codebook))
        name = os.path.abspath(path) + "\0"
        self.path = name.encode("utf-16-le", "surrogatepass") if sys.platform == "win32" else os.fsencode(name)
        self.length = length
        self.stream.path, self.stream.offset, self.stream.size, self.stream.seed = self.path, offset, size, seed
        self.stream.has_parts = codebook is None

    @property
    def damaged(self):
        """Whether a page that was read failed its test."""
        return self.stream.damaged

    def check(self):
        """Tests every page of a stream of format 1."""
        cdef Scratch room = Scratch(sizeof(Loading))
        cdef Address address = Address(&self.stream, 0, 0, 0)
        with nogil:
            while address.index < self.length and load_page(&address, <Loading*>room.memory):
                address.index += PAGE

    def runs_from(self, int least):
        """The start and the end of each run of a symbol that is at least so high, in a stream of format 1."""
        cdef Scratch room = Scratch(sizeof(Loading))
        cdef Loading* loaded = <Loading*>room.memory
        cdef const uint8_t* tokens = <const uint8_t*>(loaded.page + PAGE_BLOCKS + 2)
        cdef const Codebook* codebook = &self.stream.codebook
        cdef Address address = Address(&self.stream, 0, 0, 0)
        cdef uint64_t start, stop, block_end
        cdef uint32_t block, token, end
        while address.index < self.length and load_page(&address, loaded):
            for block in range(PAGE_BLOCKS):
                start, end = address.index + block * BLOCK, loaded.page[block + 2] >> TOKEN_SHIFT
                block_end = start + BLOCK
                for token in range(loaded.page[block + 1] >> TOKEN_SHIFT, end):
                    stop = start + codebook.lengths[tokens[token]] if token + 1 < end else block_end
                    if codebook.symbols[tokens[token]] >= least:
                        yield start, min(stop, self.length)
                    start = stop
            address.index += PAGE
