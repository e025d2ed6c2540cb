"""What each record should be fitted to."""
from libc.math cimport pow, tanh
from libc.stdint cimport uint64_t

from engine._bitboard cimport Geometry
from engine._board cimport is_position
from engine._moves.position cimport MAX_MOVES, Move, Position
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport count, random_below, random_stream
from engine._platform.scratch cimport Scratch
from engine._rules cimport can_move
from engine.endgame._code cimport DRAW, EXACT_PIECES, UNKNOWN
from engine.endgame._probe cimport Prober, Tables, probe_distance
from engine.learn._endings cimport random_ending
from engine.learn._record cimport BEST_PLAY, EXPLORATION, GAME_END, LOGIT_UNIT, Record

# A win that is further off counts for slightly less, which gives the search a slope to follow in won endings.
cdef double DISCOUNT_PER_PLY = 0.998
cdef int PLIES_AFTER_CONVERSION = 16  # a guess, where the tables count only to the next move that cannot be undone


cdef bint look_up(const Tables* tables, int pieces, const Record* record, Move* moves, double* value) noexcept nogil:
    """Whether the tables hold the record's position, and if so its value."""
    cdef Position position = Position(record.own, record.foe, record.kings, record.side, 0)
    cdef int code, total = count(position.own | position.foe)
    if total > pieces or not is_position(tables.rules.generator.geometry, &position, pieces):
        return False
    code = probe_distance(tables, &position, moves)
    if code != UNKNOWN:
        value[0] = 0 if code == DRAW else 1 if code & 1 else -1
        value[0] *= pow(DISCOUNT_PER_PLY, code + PLIES_AFTER_CONVERSION * (total > EXACT_PIECES))
    return code != UNKNOWN


def blend(records, targets, double lookahead, Prober prober=None, int pieces=0):
    """TD(lambda): a record's expected result mixes its own score with the next record's target, back from the result.

    `lookahead` is lambda: 0 trusts the scores alone and 1 the results alone. Up to `pieces`, the tables overrule both.
    """
    cdef Py_ssize_t index, total = len(records)
    cdef const Record* first = <Record*>contents(records, total * sizeof(Record), False)
    cdef float* blended = <float*>contents(targets, total * sizeof(float), True)
    cdef const Tables* tables = NULL if prober is None else &prober.tables
    cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
    cdef const Record* record
    cdef double searched, later, value = 0
    with nogil:
        for index in range(total - 1, -1, -1):
            record = first + index
            if not (tables and look_up(tables, pieces, record, <Move*>room.memory, &value)):
                searched = tanh(record.score / (2.0 * LOGIT_UNIT))
                if record.sequel == BEST_PLAY and index + 1 < total:
                    later = value * pow(DISCOUNT_PER_PLY, max(1, record[1].ply - record.ply))
                    later = later if record[1].side == record.side else -later
                else:
                    later = searched if record.sequel == EXPLORATION else max(-1, min(record.result, 1))
                value = (1 - lookahead) * searched + lookahead * later
            blended[index] = 0.5 + 0.5 * value


def scatter(records, Prober prober not None, int pieces, uint64_t seed):
    """Fills the records with quiet random positions for `blend` to look up, most of them with all the `pieces`."""
    cdef Py_ssize_t index = 0, total = len(records)
    cdef Record* first = <Record*>contents(records, total * sizeof(Record), True)
    cdef const Geometry* geometry = prober.tables.rules.generator.geometry
    cdef uint64_t random = random_stream(seed, 0)
    cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
    cdef Position position
    cdef bint has_gaps = prober.tables.rules.generator.traits.limits_king_steps
    cdef int size
    with nogil:
        while index < total:
            size = pieces
            while size > 2 and not random_below(&random, 4):
                size -= 1
            position = random_ending(&random, geometry, size)
            if not can_move(prober.tables.rules, &position) or prober.tables.rules.generator.can_capture(&position):
                continue
            if not has_gaps or probe_distance(&prober.tables, &position, <Move*>room.memory) != UNKNOWN:
                first[index] = Record(position.own, position.foe, position.kings, 0, 0, position.side, 0, GAME_END, 0)
                index += 1
