"""What each record should be fitted to."""
from libc.math cimport pow, tanh

from engine._platform.buffer cimport contents
from engine.learn._record cimport BEST_PLAY, EXPLORATION, LOGIT_UNIT, Record

# A win that is further off counts for slightly less, which gives the search a slope to follow in won endings.
cdef double DISCOUNT_PER_PLY = 0.998


def blend(records, targets, double lookahead):
    """TD(lambda): a record's expected result mixes its own score with the next record's target, back from the result.

    `lookahead` is lambda: 0 trusts the scores alone and 1 the results alone.
    """
    cdef Py_ssize_t index, total = len(records)
    cdef const Record* first = <Record*>contents(records, total * sizeof(Record), False)
    cdef float* blended = <float*>contents(targets, total * sizeof(float), True)
    cdef const Record* record
    cdef double searched, later, value = 0
    with nogil:
        for index in range(total - 1, -1, -1):
            record = first + index
            searched = tanh(record.score / (2.0 * LOGIT_UNIT))
            if record.sequel == BEST_PLAY and index + 1 < total:
                later = value * pow(DISCOUNT_PER_PLY, max(1, record[1].ply - record.ply))
                later = later if record[1].side == record.side else -later
            else:
                later = searched if record.sequel == EXPLORATION else max(-1, min(record.result, 1))
            value = (1 - lookahead) * searched + lookahead * later
            blended[index] = 0.5 + 0.5 * value
