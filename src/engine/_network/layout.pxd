# The evaluation: a small quantised network, fed by every piece and by pattern tables.
#
#   pieces   -> WIDTH sums from each side's view -> clipped and multiplied in pairs -> \
#   patterns -> each of PATTERNS regions of men looks up HIDDEN numbers            ->  HIDDEN -> TAIL -> log-odds
#
# A view has its own side at the bottom: Black's turns the board round, bit b becoming last_bit - b.
# Each stage of the game has its own copy of all but the patterns: see architecture.py.
from libc.math cimport asinh
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t
from libc.string cimport memcpy

from engine._moves.position cimport Position
from engine._platform.intrinsics cimport Bits, count

cdef enum:
    MAX_STAGES = 6
    LEVELS = 4  # see Accumulator
    STAGE_KEYS = 130  # see stage_key
    KINDS = 4  # in a view: own man, foe's man, own king, foe's king
    WIDTH = 128
    PRODUCTS = WIDTH  # half as many from each view, the mover's first
    HIDDEN = 16
    TAIL = 32
    PATTERNS = 16
    PATTERN_SQUARES = 8
    PATTERN_ENTRIES = 6561  # each square is empty (or a king), an own man or a foe's man
    PATTERN_STRIDE = 2  # between indices, so that an entry's address takes no shift
    LANES = 2 * WIDTH + 2 * PATTERNS  # White's sums, Black's sums, White's pattern indices, Black's

    # The integer that stands for 1.0 in each layer.
    SUM_ONE = 255
    PRODUCT_ONE = 127
    HIDDEN_WEIGHT_SHIFT = 6
    HIDDEN_WEIGHT_ONE = 1 << HIDDEN_WEIGHT_SHIFT
    PATTERN_ONE = PRODUCT_ONE  # so an entry counts like a product with weight 1.0
    ACTIVATION_SHIFT = 3
    ACTIVATION_ONE = PRODUCT_ONE * HIDDEN_WEIGHT_ONE >> ACTIVATION_SHIFT
    MAX_ACTIVATION = 2 * ACTIVATION_ONE
    TAIL_SHIFT = 9
    TAIL_WEIGHT_ONE = 1 << TAIL_SHIFT
    LOGIT_SHIFT = 12  # leaves about 127 steps to one unit of log-odds
    LOGIT_STEPS = 1280  # each side of zero

cdef struct Sums:  # of some position, from which those of any other follow by the pieces that differ
    int16_t lanes[LANES]
    Bits occupied
    Bits black
    Bits kings
    Bits padding[5]  # to a multiple of 64 bytes

# A position's level counts the steps of the line that led to it. It starts from the last sums of its own level or of
# the one before, whichever are nearer. So any level gives the right score, and the search has nothing to undo.
cdef struct Accumulator:  # must be 64-byte aligned
    Sums by_stage[MAX_STAGES][LEVELS]

cdef struct Stage:  # its layers, rearranged for speed; a multiple of 64 bytes
    int16_t rows[64][KINDS][LANES]  # what one piece adds to the sums, by its kind in White's view
    int16_t empty_board[LANES]
    int8_t hidden[PRODUCTS >> 2][HIDDEN][4]
    int32_t hidden_bias[HIDDEN]
    int16_t tail[HIDDEN >> 1][TAIL][2]  # two inputs' weights side by side
    int32_t tail_bias[TAIL]
    int32_t output[TAIL]  # like bypass, a 16-bit weight with zeros above it
    int32_t bypass[HIDDEN]
    int32_t output_bias
    int32_t has_small_weights  # if so, eight weighted products of a hidden unit add up within 16 bits
    int32_t padding[14]

cdef struct Network

# For the side to move, within MAX_EVALUATION. Meaningful only where that side has no capture.
ctypedef int (*Evaluate)(const Network*, Accumulator*, const Position*, unsigned level) noexcept nogil

cdef struct Network:  # the vector data comes first, for its alignment
    Stage stages[MAX_STAGES]
    int8_t patterns[PATTERNS][PATTERN_ENTRIES][HIDDEN]
    uint8_t stage_table[STAGE_KEYS]
    int stage_count
    int16_t scores[2 * LOGIT_STEPS + 1]  # score = amplitude * sinh(log-odds / 2), which keeps growing in won games
    double amplitude
    Evaluate evaluate


cdef inline int stage_key(Bits occupied, Bits kings) noexcept nogil:
    """The place of a position in Architecture.stage_table."""
    return 2 * count(occupied) + (kings != 0)


cdef inline void clear_accumulator(const Network* network, Accumulator* accumulator) noexcept nogil:
    cdef Sums* sums
    cdef int stage, level
    for stage in range(network.stage_count):
        for level in range(LEVELS):
            sums = &accumulator.by_stage[stage][level]
            memcpy(sums.lanes, network.stages[stage].empty_board, sizeof(sums.lanes))
            sums.occupied = sums.black = sums.kings = 0


cdef inline double logit_of(const Network* network, int score) noexcept nogil:
    return 2 * asinh(score / network.amplitude)
