"""Finds exact distances where a table has only their stages, by a search as far as the stage before."""
cimport cython

from engine._board cimport BoardCore
from engine._moves.position cimport MAX_MOVES, play, position_key
from engine._platform.intrinsics cimport load, release, reserve
from engine._platform.scratch cimport Scratch
from engine.endgame._code cimport DRAW, LOSS, UNKNOWN, is_reversible
from engine.endgame._index cimport material_of
from engine.endgame._probe cimport least_distance, probe_distance, probe_value

cdef enum:
    SPANS = 1 << 17
    PROBES_PER_QUESTION = 2000  # under a millisecond, if no page has to be read


@cython.final
cdef class Gauge:
    """It remembers what it finds. One thread may use it."""

    def __cinit__(self, Prober prober not None):
        self.prober, self.tables = prober, &prober.tables

    def __dealloc__(self):
        release(self.spans, SPANS * sizeof(Span))

    def go_on_while(self, may_go_on):
        """It asks that now and then, and after each wait for the disk. Once stopped, it gives the end of a stage."""
        self.may_go_on, self.is_stopped = may_go_on, False
        self.next_question, self.loads_seen = self.probes + PROBES_PER_QUESTION, load(&self.tables.cache.loads)

    def distance(self, BoardCore board not None):
        """The board's code, or None."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        self.prober.check_variant(board)
        code = self.measure(&board.state().position, <Move*>room.memory)
        self.raise_failure()
        return None if code == UNKNOWN else code

    cdef int raise_failure(self) except -1:
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure
        return 0

    cdef void ask(self) noexcept with gil:
        try:
            self.is_stopped = not self.may_go_on()
        except BaseException as error:  # such as Ctrl-C
            self.is_stopped, self.failure = True, error

    cdef int probe(self, const Position* position, Move* moves, bint with_distance) noexcept nogil:
        self.probes += 1
        if self.probes >= self.next_question or load(&self.tables.cache.loads) != self.loads_seen:
            self.next_question, self.loads_seen = self.probes + PROBES_PER_QUESTION, load(&self.tables.cache.loads)
            if self.may_go_on is not None and not self.is_stopped:
                self.ask()
        if with_distance:
            return probe_distance(self.tables, position, moves)
        return probe_value(self.tables, position, moves)

    cdef int measure(self, const Position* position, Move* moves) noexcept nogil:
        cdef int plies, found, code = self.probe(position, moves, True)
        cdef const Table* table = self.tables.by_material[material_of(position)] if 2 < code < DRAW else NULL
        if not table or table.stage_plies == 2:
            return code
        if not self.spans:
            self.spans = <Span*>reserve(SPANS * sizeof(Span))
        plies = least_distance(table, code)
        while plies < code:
            if not self.spans:
                found = UNKNOWN
            elif code & 1:
                found = self.wins_within(table, position, code, plies, moves)
            else:
                found = self.loses_within(table, position, plies, moves)
            if found:
                return plies if found != UNKNOWN else code if self.is_stopped else UNKNOWN
            plies += 2
        return code

    cdef int wins_within(
        self, const Table* table, const Position* position, int code, int plies, Move* moves
    ) noexcept nogil:
        """1, 0 or UNKNOWN. `code` is what the table says of this won position."""
        cdef uint64_t key = position_key(position)
        cdef Span* slot = &self.spans[key % SPANS]
        cdef Span span = slot[0] if slot.key == key else Span(key, least_distance(table, code), code)
        cdef Position after
        cdef int index, total, value, found
        cdef bint converts
        if not span.least <= plies < span.most:
            return plies >= span.most
        total = self.tables.rules.generator.steps(position, moves)
        found = not total
        for index in range(total):
            converts = not is_reversible(position, &moves[index])
            if converts and span.least > 1:
                continue
            play(position, &moves[index], &after)
            value = self.probe(&after, moves + total, False)
            if value == UNKNOWN or self.is_stopped:
                return UNKNOWN
            if value == LOSS:
                found = 1 if converts else self.loses_within(table, &after, plies - 1, moves + total)
                if found:
                    break
        if found != UNKNOWN:
            slot[0] = Span(key, span.least, plies) if found else Span(key, plies + 2, span.most)
        return found

    cdef int loses_within(self, const Table* table, const Position* position, int plies, Move* moves) noexcept nogil:
        """The same for a lost position. Most that hold out show it by a step to a later stage."""
        cdef Position after
        cdef int index, total, code, found
        if self.tables.rules.generator.can_capture(position):
            return plies >= 2
        if plies < 2:
            return not self.tables.rules.generator.count_steps(position)
        total = self.tables.rules.generator.steps(position, moves)
        for index in range(total):
            code = 1
            if is_reversible(position, &moves[index]):
                play(position, &moves[index], &after)
                code = self.probe(&after, moves + total, True)
                if code == UNKNOWN or code == DRAW or not code & 1 or self.is_stopped:
                    return UNKNOWN
                if least_distance(table, code) >= plies:
                    return False
            moves[index].weight = code
        for index in range(total):
            if moves[index].weight >= plies:
                play(position, &moves[index], &after)
                found = self.wins_within(table, &after, moves[index].weight, plies - 1, moves + total)
                if found <= 0:
                    return found
        return True
