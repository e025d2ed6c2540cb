from libc.stdint cimport int8_t, int16_t, uint8_t, uint16_t

from engine._platform.intrinsics cimport Bits

cdef enum:
    LOGIT_UNIT = 256  # a record's score is the log-odds of the expected result, in these units
    MAX_RECORD_SCORE = 12 * LOGIT_UNIT
    # What followed a record.
    BEST_PLAY = 0  # the next record
    EXPLORATION = 1  # a random move, so later scores and the result say nothing of this position
    GAME_END = 2

cdef packed struct Record:  # 32 bytes, as records.DTYPE
    Bits own
    Bits foe
    Bits kings
    int16_t score
    uint16_t ply
    uint8_t side
    int8_t result  # for the side to move: 1, 0 or -1
    uint8_t sequel
    uint8_t reserved
