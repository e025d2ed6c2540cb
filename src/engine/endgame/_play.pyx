"""What the tables mean in a game, where move counts can draw a won position."""
cimport cython
from libc.stdint cimport uint64_t

from engine._alphabeta cimport score as _score
from engine._alphabeta.oracle cimport Oracle, OracleSource
from engine._bitboard cimport legal_moves
from engine._board cimport BoardCore
from engine._platform.intrinsics cimport count
from engine._position cimport MAX_MOVES, Move, Position
from engine._rules cimport PLAYING, Rules, State, advance, can_move, count_verdict, key_with_counts, plies_left
from engine.endgame._code cimport DRAW, EXACT_PIECES, LOSS, UNKNOWN, WIN, no_move_code, value_of
from engine.endgame._probe cimport Prober, Tables, longest_distance, probe_distance, probe_value

cdef enum:
    TOO_SLOW_SCORE = 25  # for a win that the move count draws, but only against the best defence
    PROVEN_SCORE = 2000  # above KNOWN_WIN, leaving room for plies and material
    MEMORY = 1 << 16
    # Whether a win is in time.
    NO = 0
    UNSURE = 1
    YES = 2

PROVEN_WIN = _score.KNOWN_WIN + PROVEN_SCORE


cdef inline bint is_exact(const Position* position) noexcept nogil:
    return count(position.own | position.foe) <= EXACT_PIECES


cdef inline bint is_too_slow(const Rules* rules, const State* state, int distance) noexcept nogil:
    """Whether the count of idle moves surely ends the game first. In dama a sideways step would restart it."""
    if is_exact(&state.position) or (
        rules.generator.traits.orthogonal and (state.position.own | state.position.foe) != state.position.kings
    ):
        return False
    return state.counters.idle + distance - 2 >= rules.no_progress_plies  # A loser's own last move counts as two.


cdef inline int proven_score(const Position* position, int value) noexcept nogil:
    """A win of unknown length is the better for more material and for fewer pieces."""
    cdef int own = count(position.own) + count(position.own & position.kings)
    cdef int foe = count(position.foe) + count(position.foe & position.kings)
    if value == WIN:
        return _score.KNOWN_WIN + PROVEN_SCORE + 20 * own - 30 * foe
    return -(_score.KNOWN_WIN + PROVEN_SCORE + 20 * foe - 30 * own)


cdef int score_state(void* context, const Rules* rules, const State* state, Move* moves) noexcept nogil:
    cdef const Tables* tables = <const Tables*>context
    cdef const Position* position = &state.position
    cdef int code
    if is_exact(position):
        code = probe_distance(tables, position, moves)
    else:
        code = probe_value(tables, position, moves)
    if code == UNKNOWN:
        return _score.NO_SCORE
    if code == DRAW or is_exact(position):
        return 0 if code == DRAW else _score.WIN - code if code & 1 else code - _score.WIN
    if position.own and position.foe and is_too_slow(rules, state, longest_distance(tables, position)):
        if is_too_slow(rules, state, probe_distance(tables, position, moves)):
            return TOO_SLOW_SCORE if code == WIN else -TOO_SLOW_SCORE
    return proven_score(position, code)


@cython.final
cdef class SearchOracle(OracleSource):
    cdef Prober prober

    def __cinit__(self, Prober prober not None, int pieces):
        self.prober = prober
        self.oracle = Oracle(score_state, &prober.tables, pieces)


cdef inline bint has_time_for(const Rules* rules, const State* state, int distance) noexcept nogil:
    return distance <= plies_left(rules, state)


@cython.final
cdef class Lookahead:
    """Short searches through the tables under a game's draw rules. They remember what they prove."""
    cdef Prober prober
    cdef const Rules* rules
    cdef public long probes_left  # after which answers are unsure
    cdef Move moves[3 * MAX_MOVES]  # the lists of a whole line, and of a probe at its end
    cdef uint64_t memory[MEMORY]  # keys of states whose answer is sure, with YES in the lowest bit

    def __cinit__(self, Prober prober not None):
        self.prober = prober

    cdef const State* enter(self, BoardCore board) except NULL:
        self.prober.distance(board)  # refuses another variant
        self.rules = &board.rule_set.rules
        return board.state()

    def is_in_time(self, BoardCore board not None):
        """Whether the winner wins before a move count draws. None if that is unsure."""
        cdef const State* state = self.enter(board)
        cdef int code = probe_distance(&self.prober.tables, &state.position, self.moves)
        cdef int answer = self.prove(state, code, self.moves)
        return None if answer == UNSURE else answer == YES

    def length_of_loss(self, BoardCore board not None, int plies):
        """Plies to the end at most, if the side to move is forced within `plies` to where they are known."""
        cdef int length = self.bound(self.enter(board), LOSS, self.moves, min(plies, 8))
        return None if length == UNKNOWN else length

    cdef int prove(self, const State* state, int code, Move* moves) noexcept:
        cdef uint64_t key = key_with_counts(self.rules, state)
        cdef uint64_t* slot = &self.memory[(key >> 1) % MEMORY]
        cdef int answer
        if code == LOSS:
            return YES
        if code == DRAW or count_verdict(self.rules, state) != PLAYING or is_too_slow(self.rules, state, code):
            return NO
        if slot[0] >> 1 == key >> 1:
            return YES if slot[0] & 1 else NO
        if code != UNKNOWN and has_time_for(self.rules, state, code):
            return YES
        if code == UNKNOWN or self.probes_left <= 0 or moves > self.moves + MAX_MOVES:
            return UNSURE
        answer = self.prove_by_moves(state, code & 1, moves)
        if answer != UNSURE:
            slot[0] = key >> 1 << 1 | (answer == YES)
        return answer

    cdef int prove_by_moves(self, const State* state, bint winner, Move* moves) noexcept:
        """The winner needs one move that is in time and tries the quickest first; the loser tries the slowest."""
        cdef State after
        cdef int index, first, answer = NO if winner else YES, reply
        cdef int total = legal_moves(&self.rules.generator, &state.position, moves)
        self.probes_left -= total
        for index in range(total):
            advance(self.rules, state, &moves[index], &after)
            moves[index].weight = probe_distance(&self.prober.tables, &after.position, moves + total)
        for first in range(total):
            for index in range(first + 1, total):
                if (moves[index].weight < moves[first].weight) == winner:
                    moves[first], moves[index] = moves[index], moves[first]
            advance(self.rules, state, &moves[first], &after)
            if not winner or value_of(moves[first].weight) == LOSS:
                reply = self.prove(&after, moves[first].weight, moves + total)
                answer = max(answer, reply) if winner else min(answer, reply)
                if answer == (YES if winner else NO):
                    break
        return answer

    cdef int bound(self, const State* state, int value, Move* moves, int plies) noexcept:
        """The code to the end of the game if the side to move can be held to `value`, or UNKNOWN."""
        cdef State after
        cdef int index, total, code, best = UNKNOWN
        if not can_move(self.rules, &state.position):
            return value if value == no_move_code(self.rules, &state.position) else UNKNOWN
        if count_verdict(self.rules, state) != PLAYING:
            return UNKNOWN
        if is_exact(&state.position):
            code = probe_distance(&self.prober.tables, &state.position, moves)
            return code if value_of(code) == value and has_time_for(self.rules, state, code) else UNKNOWN
        if not plies:
            return UNKNOWN
        total = legal_moves(&self.rules.generator, &state.position, moves)
        for index in range(total):
            advance(self.rules, state, &moves[index], &after)
            code = self.bound(&after, value ^ 1, moves + total, plies - 1)
            if code != UNKNOWN:
                best = code + 1 if best == UNKNOWN or (code + 1 < best) == (value == WIN) else best
            elif value == LOSS:
                return UNKNOWN
        return best
