"""The values of a part's positions, as planes of bits."""
cimport cython
from libc.string cimport memset

from engine._bitboard cimport legal_moves
from engine._moves.position cimport MAX_MOVES, WHITE, Move, Position, play
from engine._platform.intrinsics cimport Bits, bit, count, lowest, random_stream
from engine._platform.scratch cimport Scratch
from engine.endgame._code cimport LOSS, UNKNOWN, WIN, better, is_reversible, no_move_code, one_ply_earlier, value_of
from engine.endgame._index cimport Placement, material_of, place, turned
from engine.endgame._probe cimport Prober, Tables, probe_distance, probe_value
from engine.endgame.building._formations cimport Ranks, find_positions, pieces_of
from engine.endgame.building._planes cimport transpose_tile


cdef inline Position position_at(const Ranks* movers, const Ranks* waiters, size_t row, size_t lane) noexcept nogil:
    cdef Bits kings = movers.kings[lane % movers.king_sets]
    kings |= turned(movers.layout, waiters.kings[row % waiters.king_sets])
    return Position(pieces_of(movers, lane), turned(movers.layout, pieces_of(waiters, row)), kings, WHITE, 0)


cdef bint follows_from_moves(const Tables* tables, const Position* position, Move* moves) noexcept nogil:
    """Its value must be that of its best move, and a win's stage that of the best move or the next."""
    cdef int index, code, stored = probe_distance(tables, position, moves)
    cdef int total = legal_moves(&tables.rules.generator, position, moves)
    cdef int best = LOSS if total else no_move_code(tables.rules, position)
    cdef int stage_plies = tables.by_material[material_of(position)].stage_plies
    cdef Position after
    for index in range(total):
        play(position, &moves[index], &after)
        code = probe_value(tables, &after, moves + total)
        if code == LOSS and is_reversible(position, &moves[index]):
            code = probe_distance(tables, &after, moves + total)
        if code == UNKNOWN:
            return False
        best = better(best, one_ply_earlier(code))
    return value_of(stored) == value_of(best) and (value_of(best) != WIN or best - 2 <= stored < best + stage_plies)


cdef bint has_any(Plane plane) noexcept:
    cdef size_t at
    cdef Bits found = 0
    with nogil:
        for at in range(plane.rows * plane.words):
            found |= plane.bits[at]
    return found != 0


@cython.final
cdef class Part:
    """Every position is a draw at first."""

    def __cinit__(self, Ledger ledger not None, Formations movers not None, Formations waiters not None):
        self.ledger, self.movers, self.waiters, self.stages = ledger, movers, waiters, []
        self.won, self.lost = self.blank(), self.blank()

    cdef Plane blank(self):
        return Plane(self.ledger, self.waiters.ranks.size, self.movers.ranks.words)

    cdef int check_solution(self, Part other) except -1:
        if other.swayed is None or other.won.rows != self.won.rows or other.won.words != self.won.words:
            raise ValueError("that is no solution of this part")
        return 0

    @property
    def has_late(self):
        return self.late is not None

    def keep_values_only(self):
        if self.doubts is not None and has_any(self.doubts.lost):
            self.late = self.doubts.lost
        self.quiet, self.swayed, self.doubts, self.stages = None, None, None, []

    def find_doubts(self, Part in_time not None):
        """Turns a solution that keeps to the count into the record of where that differs."""
        cdef const Bits* own[MAX_DIGITS]
        cdef Bits* other[MAX_DIGITS]
        cdef Bits* won = in_time.won.bits
        cdef Bits* lost = in_time.lost.bits
        cdef size_t at, total = self.won.rows * self.won.words
        cdef int digit, own_digits = len(self.stages), other_digits = len(in_time.stages)
        cdef Bits later
        self.check_solution(in_time)
        for digit in range(MAX_DIGITS):
            own[digit] = (<Plane>self.stages[digit]).bits if digit < own_digits else NULL
            other[digit] = (<Plane>in_time.stages[digit]).bits if digit < other_digits else NULL
        with nogil:
            for at in range(total):
                later = 0
                for digit in range(other_digits):
                    later |= other[digit][at] ^ (own[digit][at] if digit < own_digits else 0)
                lost[at] = won[at] ^ self.won.bits[at] | lost[at] ^ self.lost.bits[at]
                won[at] &= later
                for digit in range(other_digits):
                    other[digit][at] &= later
            memset(in_time.quiet.bits, 255, 8 * total)
        self.doubts = in_time

    def in_time(self):
        """The values, with the late positions as draws."""
        if self.late is None:
            return self
        cdef Part part = Part(self.ledger, self.movers, self.waiters)
        cdef Bits* won = part.won.bits
        cdef Bits* lost = part.lost.bits
        cdef size_t at
        with nogil:
            for at in range(self.won.rows * self.won.words):
                won[at], lost[at] = self.won.bits[at] & ~self.late.bits[at], self.lost.bits[at] & ~self.late.bits[at]
        return part

    def look_up(self, Prober prober not None):
        """Fills it position by position, from a table of any format. False if that has no answer."""
        cdef const Ranks* movers = &self.movers.ranks
        cdef const Ranks* waiters = &self.waiters.ranks
        cdef Scratch moves = Scratch(MAX_MOVES * sizeof(Move))
        cdef Plane positions = Plane(self.ledger, 1, movers.words)
        cdef Position position
        cdef size_t row, word
        cdef Bits left
        cdef Bits* won = self.won.bits
        cdef Bits* lost = self.lost.bits
        cdef int value = WIN
        with nogil:
            for row in range(waiters.size):
                find_positions(movers, pieces_of(waiters, row), positions.bits)
                for word in range(movers.words if pieces_of(waiters, row) else 0):
                    left = positions.bits[word]
                    while left and value != UNKNOWN:
                        position = position_at(movers, waiters, row, 64 * word + lowest(left))
                        value = probe_value(&prober.tables, &position, <Move*>moves.memory)
                        won[row * movers.words + word] |= bit(lowest(left)) * (value == WIN)
                        lost[row * movers.words + word] |= bit(lowest(left)) * (value == LOSS)
                        left &= left - 1
        return value != UNKNOWN

    def first_fault(self, Prober prober not None, uint64_t seed, uint64_t stride):
        """A position that the tables and its own moves disagree on, in one row of so many, or None."""
        cdef const Ranks* movers = &self.movers.ranks
        cdef const Ranks* waiters = &self.waiters.ranks
        cdef Scratch moves = Scratch(MAX_MOVES * sizeof(Move))
        cdef Position position
        cdef size_t row, lane
        cdef bint is_sound = True
        with nogil:
            for row in range(waiters.size):
                if not is_sound or random_stream(seed, row) % stride or not pieces_of(waiters, row):
                    continue
                for lane in range(movers.size):
                    position = position_at(movers, waiters, row, lane)
                    is_sound = not position.own or position.own & position.foe or follows_from_moves(
                        &prober.tables, &position, <Move*>moves.memory
                    )
                    if not is_sound:
                        break
        return None if is_sound else self.as_in_table(position)

    def counts(self):
        """Its wins, draws and losses."""
        cdef const Ranks* movers = &self.movers.ranks
        cdef Plane positions = Plane(self.ledger, 1, movers.words)
        cdef uint64_t wins = 0, losses = 0, total = 0
        cdef size_t row, word
        cdef Bits foes
        with nogil:
            for row in range(self.won.rows):
                foes = pieces_of(&self.waiters.ranks, row)
                find_positions(movers, foes, positions.bits)
                for word in range(movers.words if foes else 0):
                    total += count(positions.bits[word])
                    wins += count(self.won.bits[row * movers.words + word])
                    losses += count(self.lost.bits[row * movers.words + word])
        return wins, total - wins - losses, losses

    def longest_win(self):
        return self.as_in_table(
            position_at(&self.movers.ranks, &self.waiters.ranks, self.longest_at >> 32, self.longest_at & 0xFFFFFFFFU)
        )

    cdef tuple as_in_table(self, Position position):
        """The side to move, White's pieces, Black's and the kings, with the stronger side as White."""
        cdef Placement placed
        place(self.movers.ranks.layout, &position, &placed)
        white_men, black_men, white_kings, black_kings = placed.sets
        return placed.side, white_men | white_kings, black_men | black_kings, white_kings | black_kings


@cython.final
cdef class Results:
    """A part as the side that has just moved sees it: rows and lanes change places, and each position has two bits.

    They are 1 if that side has lost, 2 for a draw and 3 if it has won.
    """

    def __cinit__(self, Part part not None):
        cdef size_t rows = part.won.rows, words = part.won.words, lanes = part.movers.ranks.size
        cdef size_t band, across, down, at, row
        cdef Bits tile[64]
        cdef Bits* late_rows
        cdef Bits won, lost
        if part.late is not None:
            self.late_rows = Plane(part.ledger, 1, words)
            late_rows = self.late_rows.bits
            with nogil:
                for row in range(rows):
                    for at in range(words):
                        late_rows[at] |= part.late.bits[row * words + at]
        self.codes = Plane(part.ledger, lanes, (rows + 31) // 32)
        with nogil:
            for band in range(0, self.codes.words, 8):
                for across in range(words):
                    for down in range(band, min(band + 8, self.codes.words)):
                        for at in range(32):
                            row = min(32 * down + at, rows - 1) * words + across
                            won, lost = part.won.bits[row], part.lost.bits[row]
                            tile[2 * at], tile[2 * at + 1] = won | lost, ~won
                        transpose_tile(tile)
                        for at in range(min(lanes - 64 * across, <size_t>64)):
                            self.codes.bits[(64 * across + at) * self.codes.words + down] = tile[at]

    @property
    def has_late(self):
        return self.late_rows is not None
