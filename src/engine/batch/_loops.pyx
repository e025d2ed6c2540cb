"""Loops over arrays of positions, without the GIL. engine.batch checks the arguments and shares out the work."""
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t

from engine._alphabeta.root cimport iterate, prepare
from engine._alphabeta.thread cimport Thread
from engine._alphabeta.worker cimport Worker
from engine._bitboard cimport legal_moves
from engine._board cimport is_position, refuse_too_many_moves
from engine._moves.position cimport MAX_MOVES, WHITE, Move, Position, ends_as_king
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport Bits, bit, lowest, random_below, random_stream
from engine._platform.scratch cimport Scratch
from engine._rules cimport (
    LOST,
    PLAYING,
    WON,
    Counters,
    RuleSet,
    State,
    advance,
    begin,
    verdict,
    verdict_without_history,
)

cdef enum:
    MAX_PLIES = 1000

MAX_GAME_PLIES = MAX_PLIES

cdef packed struct Row:  # batch.POSITION
    Bits white
    Bits black
    Bits kings
    uint16_t idle
    uint16_t settled
    uint16_t held  # or the position's runs, since no variant has both
    uint8_t turn
    uint8_t reserved

cdef packed struct MoveRow:  # batch.MOVE
    Bits captured
    uint8_t origin
    uint8_t target
    uint8_t crowns


cdef inline Row row_of(const State* state) noexcept nogil:
    cdef Position position = state.position
    cdef Counters counters = state.counters
    if position.side != WHITE:
        position.own, position.foe = position.foe, position.own
    counters.held |= position.runs
    return Row(
        position.own, position.foe, position.kings, counters.idle, counters.settled, counters.held, position.side, 0
    )


cdef inline int8_t result_of(int ending, int side) noexcept nogil:
    """batch.Result: 0 while playing, 1 if White has won, 2 if Black has, 3 for a draw."""
    return 0 if ending == PLAYING else 2 - side if ending == LOST else 1 + side if ending == WON else 3


cdef class Rows:
    """A run of positions. Each method fills the array that it is given."""

    cdef RuleSet rule_set
    cdef object array
    cdef const Row* rows
    cdef size_t size

    def __cinit__(self, RuleSet rule_set not None, array):
        self.rule_set, self.array, self.size = rule_set, array, len(array)
        self.rows = <Row*>contents(array, self.size * sizeof(Row), False)

    cdef inline Position position_at(self, size_t index) noexcept nogil:
        cdef const Row* row = &self.rows[index]
        cdef unsigned runs = row.held if self.rule_set.rules.generator.traits.limits_king_steps else 0
        if row.turn == WHITE:
            return Position(row.white, row.black, row.kings, row.turn, runs)
        return Position(row.black, row.white, row.kings, row.turn, runs)

    cdef inline void read(self, size_t index, State* state) noexcept nogil:
        cdef const Row* row = &self.rows[index]
        cdef Position position = self.position_at(index)
        begin(state, &position)
        state.counters = Counters(0, row.idle, row.settled, row.held ^ position.runs)

    cdef inline int generate(self, size_t index, Move* moves) except -1 nogil:
        cdef Position position = self.position_at(index)
        cdef int total = legal_moves(&self.rule_set.rules.generator, &position, moves)
        if total < 0:
            with gil:
                refuse_too_many_moves()
        return total

    def check(self, out):
        cdef uint8_t* valid = <uint8_t*>contents(out, self.size, True)
        cdef int max_pieces = self.rule_set.variant.max_pieces
        cdef Position position
        cdef size_t index
        with nogil:
            for index in range(self.size):
                position = self.position_at(index)
                valid[index] = is_position(self.rule_set.rules.generator.geometry, &position, max_pieces)

    def count_moves(self, out):
        cdef int32_t* counts = <int32_t*>contents(out, self.size * 4, True)
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef size_t index
        with nogil:
            for index in range(self.size):
                counts[index] = self.generate(index, moves)

    def list_moves(self, out):
        cdef size_t index, filled = 0, places = len(out)
        cdef MoveRow* listed = <MoveRow*>contents(out, places * sizeof(MoveRow), True)
        cdef const signed char* square_of = self.rule_set.square_of
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef Move* move
        cdef int number
        with nogil:
            for index in range(self.size):
                for number in range(<int>min(<size_t>self.generate(index, moves), places - filled)):
                    move = &moves[number]
                    listed[filled] = MoveRow(
                        move.captured, square_of[move.origin], square_of[move.target],
                        ends_as_king(move) and not self.rows[index].kings & bit(move.origin),
                    )
                    filled += 1

    cdef inline int action(self, const Move* move, bint turned) noexcept nogil:
        cdef const signed char* square_of = self.rule_set.square_of
        cdef int squares = self.rule_set.rules.generator.traits.squares
        cdef int action = (square_of[move.origin] - 1) * squares + square_of[move.target] - 1
        return squares * squares - 1 - action if turned else action

    def mark_moves(self, out, bint relative):
        cdef size_t index, actions = self.rule_set.variant.squares**2
        cdef uint8_t* masks = <uint8_t*>contents(out, self.size * actions, True)
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef int number
        with nogil:
            for index in range(self.size):
                for number in range(self.generate(index, moves)):
                    masks[index * actions + self.action(&moves[number], relative and self.rows[index].turn)] = True

    def step(self, out, choices, bint by_action, bint relative):
        """A refused choice leaves a row whose turn is 255."""
        cdef Row* after = <Row*>contents(out, self.size * sizeof(Row), True)
        cdef const int64_t* chosen = <int64_t*>contents(choices, self.size * 8, False)
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef State state, following
        cdef size_t index
        cdef int64_t number, total
        cdef bint turned
        with nogil:
            for index in range(self.size):
                total = self.generate(index, moves)
                number = 0 if by_action else chosen[index]
                turned = relative and self.rows[index].turn
                while by_action and number < total and self.action(&moves[number], turned) != chosen[index]:
                    number += 1
                if 0 <= number < total:
                    self.read(index, &state)
                    advance(&self.rule_set.rules, &state, &moves[number], &following)
                    after[index] = row_of(&following)
                else:
                    after[index] = self.rows[index]
                    if total:
                        after[index].turn = 255

    def judge(self, out):
        cdef int8_t* results = <int8_t*>contents(out, self.size, True)
        cdef State state
        cdef size_t index
        with nogil:
            for index in range(self.size):
                self.read(index, &state)
                results[index] = result_of(verdict_without_history(&self.rule_set.rules, &state), state.position.side)

    def draw_planes(self, out):
        variant = self.rule_set.variant
        cdef size_t index, area = variant.size**2
        cdef uint8_t* planes = <uint8_t*>contents(out, self.size * 4 * area, True)
        cdef int cell[64]
        cdef int plane
        cdef Position position
        cdef Bits pieces
        for square, at in enumerate(self.rule_set.bits, 1):
            file, rank = variant.coordinates(square)
            cell[<int>at] = (variant.size - 1 - rank) * variant.size + file
        with nogil:
            for index in range(self.size):
                position = self.position_at(index)
                for plane in range(4):
                    pieces = position.foe if plane & 2 else position.own
                    pieces &= position.kings if plane & 1 else ~position.kings
                    while pieces:
                        planes[(4 * index + plane) * area + (
                            cell[lowest(pieces)] if position.side == WHITE else area - 1 - cell[lowest(pieces)]
                        )] = 1
                        pieces &= pieces - 1

    def score(self, out, best, bint relative, Worker worker not None, int depth):
        """With a worker prepared for this variant. Depth 0 is the static evaluation, and has no `best` actions."""
        cdef int64_t* actions = <int64_t*>contents(best, self.size * 8, True)
        cdef int16_t* scores = <int16_t*>contents(out, self.size * 2, True)
        cdef Thread* thread = worker.thread
        cdef State state
        cdef size_t index
        cdef int iteration
        with nogil:
            for index in range(self.size):
                self.read(index, &state)
                if depth == 0:
                    scores[index] = thread.network.evaluate(thread.network, &thread.accumulator, &state.position, 0)
                    continue
                prepare(thread, &state)
                for iteration in range(2 - depth % 2, depth + 1, 2):  # as accurate as every depth, and cheaper
                    iterate(thread, iteration, 1)
                scores[index] = thread.lines[0].score
                if thread.lines[0].length:
                    actions[index] = self.action(&thread.lines[0].moves[0], relative and self.rows[index].turn)
                if thread.aborted:
                    break
        if thread.overflowed:
            refuse_too_many_moves()

    def play_out(self, out, lengths, results, uint64_t seed, uint64_t first, int max_plies):
        """One random game from each position, end to end in `out`. Returns the rows used."""
        if not 0 <= max_plies <= MAX_PLIES:
            raise ValueError(f"a game has at most {MAX_PLIES} plies")
        cdef Row* played = <Row*>contents(out, self.size * (max_plies + 1) * sizeof(Row), True)
        cdef int32_t* length = <int32_t*>contents(lengths, self.size * 4, True)
        cdef int8_t* result = <int8_t*>contents(results, self.size, True)
        cdef Scratch game = Scratch((MAX_PLIES + 1) * sizeof(State))
        cdef State* states = <State*>game.memory
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef size_t index, used = 0
        cdef uint64_t random
        cdef int ply = 0, total = 0, ending = PLAYING
        with nogil:
            for index in range(self.size):
                random = random_stream(seed, first + index)
                self.read(index, states)
                for ply in range(max_plies + 1):
                    played[used + ply] = row_of(&states[ply])
                    ending = verdict(&self.rule_set.rules, &states[ply])
                    if ending != PLAYING or ply == max_plies:
                        break
                    total = legal_moves(&self.rule_set.rules.generator, &states[ply].position, moves)
                    if total < 0:
                        with gil:
                            refuse_too_many_moves()
                    advance(&self.rule_set.rules, &states[ply], &moves[random_below(&random, total)], &states[ply + 1])
                length[index], result[index] = ply + 1, result_of(ending, states[ply].position.side)
                used += ply + 1
        return used
