# How format 2 codes a part (see _index.pxd), whose rows follow each other as one sequence of symbols.
#
# A symbol is a loss, a draw, or a win and its stage: its distance in plies, divided by the table's plies per stage.
# What is not a quiet position may have any symbol. The sequence is cut into pages, and a page into runs of one symbol.
# A run is a token, by the codebook for the part's number of symbols; the last of a page goes on to its end. Most tokens
# can be guessed (see _guess.pxd), and the choice of a guess is coded with asymmetric numeral systems (Duda, 2013). The
# others are Huffman coded, lowest bit first, with a code for each symbol that the token before can have.
#
# A part, little-endian: 16 bits for the size of its key; the key; 32 bits for the start of each page and for the end;
# the pages. A key: its Rows; the number of symbols; a nibble for the length of each token in each code, where a 0 and a
# nibble stand for so many unused tokens and one. A page: its checksum; 32 bits each for its number of tokens and for
# where its code words start; the choices, as a state of 32 bits and then 16 at a time; the code words.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from engine.endgame._guess cimport Codebook, Guesser, Memory, Rows

cdef enum:
    LOSS_SYMBOL = 0
    DRAW_SYMBOL = 1
    WIN_SYMBOL = 2  # plus the stage
    MAX_SYMBOLS = 129
    PAGE_BITS = 18
    PAGE_SYMBOLS = 1 << 18
    PAGE_WORDS = 1 << 12
    PAGE_START = 16  # bytes before its choices
    MAX_STORED = 1 << 20  # bytes of a page
    LEAST_STATE = 1 << 16
    MAX_RUN = 8192
    CODES = 4  # the last serves all stages but the first
    MAX_CODE_BITS = 15
    QUICK_BITS = 10
    MAX_KEY = 1040  # bytes

cdef struct Key:
    Rows rows
    int symbols
    uint8_t bits[CODES][256]  # 0 for a token that is not used

cdef struct Decoder:
    uint16_t quick[CODES][1 << QUICK_BITS]  # by the next bits: 256 * the token + its bits, or 0
    uint16_t counts[CODES][MAX_CODE_BITS + 1]  # of tokens, by their bits
    uint8_t tokens[CODES][256]  # in order of their code words
    Key key
    Memory memory

cdef const Codebook* codebook_for(int symbols) noexcept nogil
cdef const uint8_t* places_of_lengths() noexcept nogil  # among the tokens of a symbol, if that has so many
cdef uint64_t checksum(
    uint64_t seed, uint64_t number, const void* key, size_t key_size, const void* data, size_t size
) noexcept nogil
cdef void list_code_words(const uint8_t* bits, uint16_t* words) noexcept nogil
cdef Guesser guesser_for(const Key* key, uint64_t page, Memory* memory) noexcept nogil
cdef bint read_key(const uint8_t* data, size_t size, Decoder* decoder) noexcept nogil
# The number of tokens, or 0 if the page makes no sense. It may read 8 bytes beyond the page.
cdef uint32_t decode_page(
    Decoder* decoder, uint64_t number, const uint8_t* page, size_t size, uint8_t* tokens
) noexcept nogil


cdef inline uint64_t page_number(uint64_t part, uint64_t page) noexcept nogil:
    return part << 24 | page


cdef inline int code_after(int symbol) noexcept nogil:
    return min(symbol, CODES - 1)
