"""Proves that a win of the tables comes before a draw by a count or by repetition, or that it does not."""
cimport cython
from libc.stdint cimport uint64_t

from engine._bitboard cimport legal_moves
from engine._board cimport BoardCore
from engine._moves.position cimport MAX_MOVES, WHITE, Move
from engine._platform.intrinsics cimport bit, fold, release, reserve
from engine._rules cimport PLAYING, Counters, advance, begin, can_move, count_verdict, occurrences
from engine.endgame._code cimport DRAW, LOSS, UNKNOWN, WIN, is_reversible, no_move_code, value_of
from engine.endgame._gauge cimport Gauge
from engine.endgame._index cimport Numbering, position_of
from engine.endgame._probe cimport Table

cdef enum:
    MAX_LINE = 240  # plies; the frames must fit a stack of 64 KB
    MAX_BARRED = 64
    MEMORY = 1 << 20
    SURVEY_PROBES = 60_000  # for the long wins of one table: some tens of milliseconds

cdef enum Timing:  # of a win, worst for the winner first
    LATE = 0
    OPEN = 1
    SLOW = 2  # in time, though perhaps only by a longer way than the table's
    FAST = 3  # in time, and in the table's distance

TOO_LATE, UNSURE, SLOWER, AS_FAST = <int>LATE, <int>OPEN, <int>SLOW, <int>FAST

cdef struct Finding:  # A win in time holds for all lower counts too, and a late one for all higher counts.
    uint64_t key  # with the timing in its two lowest bits
    Counters counters

cdef struct Room:
    Finding findings[MEMORY]  # in pairs: a late win, and one in time
    State line[MAX_LINE + 2]
    Move moves[6 * MAX_MOVES]  # the lists of a whole line, and of a probe at its end
    uint64_t barred[MAX_BARRED]  # positions of the game that would draw it by coming again


cdef inline bint is_within(Counters counters, Counters most) noexcept nogil:
    return counters.idle <= most.idle and counters.settled <= most.settled and counters.held <= most.held


@cython.final
cdef class Horizons:
    def __cinit__(self, Prober prober not None, RuleSet rule_set not None):
        self.prober, self.rule_set = prober, rule_set
        self.outlook.tables, self.outlook.rules = &prober.tables, &rule_set.rules
        for material in range(MATERIALS):
            self.outlook.remainders[material] = DRAW

    def add(self, Numbering numbering not None, list successors not None, list readers not None):
        """Finds the horizon of a table with those streams, after those of all that one move can lead to."""
        cdef const Rules* rules = self.outlook.rules
        cdef const Table* table = self.outlook.tables.by_material[numbering.code]
        cdef State sample
        cdef Position position
        cdef Numbering each
        cdef const Table* following
        cdef int limit, later = ENDLESS, remainder = 1  # Finding no move can count as a ply.
        for each in successors:
            following = self.outlook.tables.by_material[each.code]
            later = min(later, self.outlook.horizons[each.code])
            remainder = max(remainder, following.longest if following else DRAW)
        self.outlook.remainders[numbering.code] = remainder
        if not table:
            return
        white_men, white_kings, black_men, black_kings = numbering.material
        white, black = bit(white_men + white_kings) - 1, bit(black_men + black_kings) - 1
        position = position_of(white, black << 8, bit(white_kings) - 1 | bit(black_kings) - 1 << 8, WHITE)
        begin(&sample, &position)
        limit = time_left(rules, &sample)
        if is_exact(&position):
            self.outlook.horizons[numbering.code] = min(later, limit, <int>DRAW)
            if later == ENDLESS and (table.longest <= limit or Lookahead(self).confirms(numbering, readers, limit)):
                self.outlook.horizons[numbering.code] = ENDLESS
        elif material_plies_left(rules, &sample) == MAX_COUNT:  # A man's advance restarts no count of material.
            if later == ENDLESS and table.longest <= limit:
                self.outlook.horizons[numbering.code] = ENDLESS
            elif later >= UNLESS_LATE and 0 < table.idle_plies <= limit:
                self.outlook.horizons[numbering.code] = UNLESS_LATE


@cython.final
cdef class Lookahead:
    """Searches through the tables under a game's draw rules, and remembers what it proves. One thread may use it."""
    cdef readonly Horizons horizons
    cdef readonly Gauge gauge
    cdef public long long probes_left  # after which answers are unsure
    cdef const Outlook* outlook
    cdef Room* room
    cdef int barred_count
    cdef uint64_t salt  # keeps apart the findings of games with other barred positions

    def __cinit__(self, Horizons horizons not None):
        self.horizons, self.outlook, self.gauge = horizons, &horizons.outlook, Gauge(horizons.prober)
        self.room = <Room*>reserve(sizeof(Room))
        if not self.room:
            raise MemoryError("no memory to look ahead through the endgame tables")

    def __dealloc__(self):
        release(self.room, sizeof(Room))

    def timing(self, BoardCore board not None):
        """TOO_LATE, UNSURE, SLOWER or AS_FAST, for the side that wins by the tables. A draw is too late."""
        cdef State* state = self.enter(board)
        cdef int timing = OPEN
        if self.barred_count <= MAX_BARRED:
            with nogil:
                timing = self.prove(state, self.probe(state, self.room.moves), self.room.moves)
        self.gauge.raise_failure()
        return timing

    def length_of_loss(self, BoardCore board not None, int plies):
        """Plies to the end at most, if the side to move is forced within `plies` to where they are known."""
        cdef State* state = self.enter(board)
        cdef int length = UNKNOWN if self.barred_count else self.bound(state, LOSS, self.room.moves, min(plies, 8))
        self.gauge.raise_failure()
        return None if length == UNKNOWN else length

    cdef State* enter(self, BoardCore board) except NULL:
        cdef const State* state = board.state()
        cdef const Rules* rules = self.outlook.rules
        cdef int back
        ours = self.horizons.rule_set
        if (board.rule_set.variant, board.rule_set.no_progress_moves) != (ours.variant, ours.no_progress_moves):
            raise ValueError("the board has other rules")
        self.room.line[0], self.barred_count, self.salt = state[0], 0, 0
        for back in range(state.counters.reversible + 1 if rules.repetition_draws else 0):
            if occurrences(state - back) + 1 == rules.repetitions:
                self.room.barred[self.barred_count % MAX_BARRED] = (state - back).key
                self.salt ^= fold((state - back).key, 0xD6E8FEB86659FD93ULL)
                self.barred_count += 1
        return self.room.line

    cdef bint confirms(self, Numbering numbering, list readers, int limit) except -1:
        """Whether all of a small table's wins that take more than `limit` plies are as fast under the counts."""
        cdef uint64_t index, start, stop
        cdef Position position
        cdef int side, code
        numbering.list_sets()
        self.probes_left = SURVEY_PROBES
        for side, distances in enumerate(readers[1::2]):
            for start, stop in distances.runs_from((limit + 1) // 2):
                for index in range(start, stop):
                    if numbering.unrank(index, side, &position):
                        begin(self.room.line, &position)
                        code = self.probe(self.room.line, self.room.moves)
                        if code != DRAW and self.prove(self.room.line, code, self.room.moves) != FAST:
                            return False
            if distances.damaged:
                return False
        return True

    cdef inline int probe(self, const State* state, Move* moves) noexcept nogil:
        cdef uint64_t before = self.gauge.probes
        cdef int code = self.gauge.measure(&state.position, moves)
        self.probes_left -= self.gauge.probes - before
        if not (code == DRAW or code & 1 or is_exact(&state.position)):
            self.probes_left -= 15  # There the distance of a loss is found from its moves.
        if self.gauge.is_stopped:  # It may not be exact.
            self.probes_left = 0
            return code if code == DRAW or code <= 2 or is_exact(&state.position) else UNKNOWN
        return code

    cdef inline bint is_barred(self, const State* state) noexcept nogil:
        cdef int index
        for index in range(self.barred_count):
            if self.room.barred[index] == state.key:
                return state != self.room.line
        return False

    cdef int prove(self, State* state, int code, Move* moves) noexcept nogil:
        """`state` lies in the room's line, and `code` is its position's."""
        cdef const Rules* rules = self.outlook.rules
        cdef bint may_repeat = self.barred_count and state.counters.reversible >= state - self.room.line
        cdef uint64_t key = (state.key ^ self.salt * may_repeat) >> 2
        cdef Finding* pair = &self.room.findings[key % (MEMORY // 2) * 2]
        cdef Counters counters = state.counters
        cdef int timing
        if code == UNKNOWN:
            return OPEN
        if code == LOSS or not (state.position.own and state.position.foe):
            return FAST
        if code == DRAW or count_verdict(rules, state) != PLAYING or is_too_slow(self.outlook, state, code):
            return LATE
        if self.is_barred(state):
            return LATE
        if not may_repeat and is_surely_in_time(self.outlook, state, code):
            return FAST
        if material_plies_left(rules, state) == MAX_COUNT:
            counters.settled = counters.held = 0
        if pair[0].key >> 2 == key and is_within(pair[0].counters, counters):
            return LATE
        if pair[1].key >> 2 == key and is_within(counters, pair[1].counters):
            return pair[1].key & 3
        if self.probes_left <= 0 or state >= self.room.line + MAX_LINE or moves > self.room.moves + 4 * MAX_MOVES:
            return OPEN
        timing = self.attack(state, code, moves) if code & 1 else self.defend(state, moves)
        if timing != OPEN:
            pair[timing != LATE] = Finding(key << 2 | timing, counters)
        return timing

    cdef int attack(self, State* state, int code, Move* moves) noexcept nogil:
        """One move that is in time will do. Those that keep to the table's distance are tried as they are found."""
        cdef int index, after, best = LATE
        cdef int total = legal_moves(&self.outlook.rules.generator, &state.position, moves)
        cdef bint exact = is_exact(&state.position), converts
        for index in range(total):
            converts = not exact and not is_reversible(&state.position, &moves[index])
            advance(self.outlook.rules, state, &moves[index], state + 1)
            after = self.probe(state + 1, moves + total)
            moves[index].weight = after if value_of(after) == LOSS else DRAW
            if after == UNKNOWN:
                best = max(best, <int>OPEN)
            elif value_of(after) == LOSS and (converts or after < code):
                moves[index].weight = DRAW
                best = max(best, self.prove(state + 1, after, moves + total))
                if best == FAST or (best == SLOW and not exact) or self.probes_left <= 0:
                    return max(best, <int>OPEN)
        for index in range(total if best < SLOW else 0):
            bring_forward(moves + index, total - index, True)
            if moves[index].weight == DRAW:
                break
            advance(self.outlook.rules, state, &moves[index], state + 1)
            best = max(best, self.prove(state + 1, moves[index].weight, moves + total))
            if best >= SLOW or self.probes_left <= 0:
                return SLOW if best >= SLOW else OPEN
        return best

    cdef int defend(self, State* state, Move* moves) noexcept nogil:
        """One move that holds out will do. The longest come first, since what they prove serves for the others."""
        cdef int index, worst = FAST, total = legal_moves(&self.outlook.rules.generator, &state.position, moves)
        for index in range(total):
            advance(self.outlook.rules, state, &moves[index], state + 1)
            moves[index].weight = self.probe(state + 1, moves + total)
        for index in range(total):
            bring_forward(moves + index, total - index, False)
            advance(self.outlook.rules, state, &moves[index], state + 1)
            worst = min(worst, self.prove(state + 1, moves[index].weight, moves + total))
            if worst == LATE:
                break
        return worst

    cdef int bound(self, State* state, int value, Move* moves, int plies) noexcept nogil:
        """The code to the end of the game if the side to move can be held to `value`, or UNKNOWN."""
        cdef const Rules* rules = self.outlook.rules
        cdef int index, total, code, best = UNKNOWN
        if not can_move(rules, &state.position):
            return value if value == no_move_code(rules, &state.position) else UNKNOWN
        if count_verdict(rules, state) != PLAYING:
            return UNKNOWN
        if is_exact(&state.position):
            code = self.gauge.probe(&state.position, moves, True)
            return code if value_of(code) == value and is_surely_in_time(self.outlook, state, code) else UNKNOWN
        if not plies or self.gauge.is_stopped or self.gauge.probe(&state.position, moves, False) != value:
            return UNKNOWN
        total = legal_moves(&rules.generator, &state.position, moves)
        for index in range(total):
            advance(rules, state, &moves[index], state + 1)
            code = self.bound(state + 1, value ^ 1, moves + total, plies - 1)
            if code != UNKNOWN:
                best = code + 1 if best == UNKNOWN or (code + 1 < best) == (value == WIN) else best
            elif value == LOSS:
                return UNKNOWN
        return best


cdef inline void bring_forward(Move* moves, int total, bint lightest) noexcept nogil:
    cdef int index
    for index in range(1, total):
        if moves[index].weight < moves[0].weight if lightest else moves[index].weight > moves[0].weight:
            moves[0], moves[index] = moves[index], moves[0]
