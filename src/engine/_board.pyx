"""Move and BoardCore: the parts of the Python API that programs call millions of times."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc, PyMem_Realloc
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.string cimport memcpy

from engine._bitboard cimport legal_moves
from engine._moves.position cimport MAX_MOVES, MAX_RUN, TOO_MANY_MOVES, WHITE, ends_as_king, same_move, same_position
from engine._moves.route cimport MAX_ROUTE, OUTLINE, START, WHOLE, Fit, Route, find_route
from engine._platform.intrinsics cimport Bits, bit, count, lowest
from engine._rules cimport (
    DRAWN_BY_MATERIAL,
    DRAWN_BY_NO_PROGRESS,
    DRAWN_BY_REPETITION,
    LOST,
    PLAYING,
    WON,
    advance,
    begin,
    occurrences,
    verdict,
)

from engine.pieces import Color, Outcome

cdef extern from "Python.h":
    ctypedef struct PyMethodDef
    Py_ssize_t references "Py_REFCNT"(PyObject*)
    list new_list "PyList_New"(Py_ssize_t size)
    void fill_place "PyList_SET_ITEM"(list, Py_ssize_t index, object taken)
    ctypedef struct PyMethodDescrObject:
        PyMethodDef* d_method
    object new_method "PyDescr_NewMethod"(PyTypeObject*, PyMethodDef*)

cdef enum:
    SPARE_MOVES = 64

cdef tuple COLORS = (Color.WHITE, Color.BLACK)
# The GIL guards these two. New ones would cost as much as filling them.
cdef CMove* spare_list = NULL
cdef PyObject* spare_moves[SPARE_MOVES]  # the last that `legal_moves` gave out


cdef CMove* borrow_list() except NULL:
    global spare_list
    cdef CMove* moves = spare_list if spare_list else <CMove*>PyMem_Malloc(MAX_MOVES * sizeof(CMove))
    spare_list = NULL
    if not moves:
        raise MemoryError("no memory for a list of moves")
    return moves


cdef void give_back(CMove* moves) noexcept:
    global spare_list
    if spare_list:
        PyMem_Free(moves)
    else:
        spare_list = moves


cdef int refuse_too_many_moves() except -1:
    raise ValueError(f"a position has more than {MAX_MOVES} legal moves, which is the limit")


cdef bint is_position(const Geometry* geometry, const Position* position, int max_pieces) noexcept nogil:
    cdef Bits own = position.own, foe = position.foe, kings = position.kings
    return not (
        <unsigned>position.side > 1 or own & foe or kings & ~(own | foe) or (own | foe) & ~geometry.squares
        or ((own & geometry.crown_row[position.side]) | (foe & geometry.crown_row[position.side ^ 1])) & ~kings
        or max(count(own), count(foe)) > max_pieces
    )


cdef tuple square_numbers(RuleSet rule_set, Bits bits):
    cdef list squares = []
    while bits:
        squares.append(rule_set.square_of[lowest(bits)])
        bits &= bits - 1
    squares.sort()
    return tuple(squares)


def unpack_runs(RuleSet rule_set not None, unsigned runs):
    if not runs or not rule_set.rules.generator.traits.limits_king_steps:
        return {}
    return {
        color: (run >> 6, rule_set.square_of[<int>(run & 63)])
        for color, run in zip(COLORS, (runs & 255, runs >> 8 & 255)) if run
    }


cdef bint read_route(RuleSet rule_set, object squares, Route* route) except -1:
    """False if the square numbers cannot be a route."""
    route.length = 0
    for square in squares:
        if route.length == MAX_ROUTE or not 1 <= square <= rule_set.rules.generator.traits.squares:
            return False
        route.squares[route.length] = rule_set.bit_of[<int>square]
        route.length += 1
    return route.length > 0


cdef Move wrap_move(RuleSet rule_set, const Position* position, const CMove* move):
    cdef Move wrapped = Move.__new__(Move)
    wrapped.rule_set = rule_set
    wrapped.position = position[0]
    wrapped.move = move[0]
    return wrapped


cdef inline Move spare_move(int index):
    """One that nobody holds any more, or else a new one."""
    cdef PyObject* held
    cdef Move fresh
    if index < SPARE_MOVES and spare_moves[index] and references(spare_moves[index]) == 1:
        return <Move>spare_moves[index]
    fresh = Move.__new__(Move)
    if index < SPARE_MOVES:
        Py_INCREF(fresh)
        held, spare_moves[index] = spare_moves[index], <PyObject*>fresh
        Py_XDECREF(held)
    return fresh


cdef list fitting(
    RuleSet rule_set, const Position* position, const CMove* moves, int total, const Route* given, Fit fit
):
    cdef Route route
    cdef int index
    return [
        wrap_move(rule_set, position, &moves[index]) for index in range(total)
        if moves[index].target == given.squares[given.length - 1]
        and find_route(&rule_set.rules.generator, position, &moves[index], given, fit, &route)
    ]


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Move:
    """A legal move of some position. Squares are numbers; equal routes are one move."""

    def __init__(self):
        raise TypeError("moves come from Board.legal_moves and Board.parse_move")

    @property
    def origin(self):
        return rules_of(self).square_of[self.move.origin]

    @property
    def target(self):
        return rules_of(self).square_of[self.move.target]

    @property
    def captured(self):
        """The victims' squares, in rising order."""
        return square_numbers(rules_of(self), self.move.captured)

    @property
    def is_capture(self):
        return self.move.captured != 0

    @property
    def crowns(self):
        return ends_as_king(&self.move) and self.position.kings & bit(self.move.origin) == 0

    @property
    def color(self):
        """The side that makes the move."""
        return COLORS[self.position.side]

    @property
    def variant(self):
        return rules_of(self).variant

    @property
    def path(self):
        """The origin and every square that the piece lands on."""
        return self.route_from((self.origin,))

    def route_from(self, squares):
        """A route of this move that begins with `squares`, or None."""
        cdef RuleSet rule_set = rules_of(self)
        cdef Route given, route
        if not read_route(rule_set, squares, &given):
            return None
        if not find_route(&rule_set.rules.generator, &self.position, &self.move, &given, START, &route):
            return None
        return tuple([rule_set.square_of[route.squares[index]] for index in range(route.length)])

    def __str__(self):
        names = rules_of(self).variant.square_names
        return ("x" if self.move.captured else "-").join([names[square] for square in self.path])

    def __repr__(self):
        return f"<Move {self}>"

    def __eq__(self, other):
        if not isinstance(other, Move):
            if isinstance(other, str) and any(map(str.isdigit, other)):  # as in `"32-28" in board.legal_moves`
                raise TypeError("a Move cannot be compared with text: use board.is_legal(text), or str(move)")
            return NotImplemented
        return same_board(rules_of(self), rules_of(other)) and same_move(&self.move, &(<Move>other).move)

    def __hash__(self):
        return hash((self.move.captured, self.move.origin, self.move.target))

    def __reduce__(self):
        return move_along, (rules_of(self), self.position.side, *colour_bitboards(&self.position), self.path)


def move_along(rule_set, turn, white, black, kings, path):
    """Stored pickles name this function, so its name and arguments are fixed."""
    return BoardCore(rule_set, turn, white, black, kings).moves_along(path)[0]


cdef inline RuleSet rules_of(Move move):
    if move.rule_set is None:
        raise TypeError("moves come from Board.legal_moves and Board.parse_move")
    return move.rule_set


cdef inline bint same_board(RuleSet a, RuleSet b) noexcept:
    return a.rules.generator.geometry == b.rules.generator.geometry and a.bit_of[1] == b.bit_of[1]


cdef tuple colour_bitboards(const Position* position):
    if position.side == WHITE:
        return position.own, position.foe, position.kings
    return position.foe, position.own, position.kings


cdef list moves_from(BoardCore board, int first):
    cdef int at
    return [wrap_move(board.rule_set, &board.states[at].position, &board.played[at]) for at in range(first, board.ply)]


cdef class BoardCore:
    """A position with the moves that led to it. `engine.Board` adds text."""

    def __init__(self, RuleSet rule_set not None, int turn, Bits white, Bits black, Bits kings, runs=()):
        cdef Position position = Position(black if turn else white, white if turn else black, kings, turn, 0)
        for color, (steps, square) in dict(runs).items() if runs else ():
            if not (
                rule_set.rules.generator.traits.limits_king_steps and 1 <= steps <= MAX_RUN and color in COLORS
                and 1 <= square <= rule_set.variant.squares
                and (black if <int>color else white) & kings & bit(rule_set.bit_of[<int>square])
            ):
                raise ValueError("a run is one to three steps by a king of its colour, in a variant that limits them")
            position.runs |= (steps * 64 + rule_set.bit_of[<int>square]) << 8 * color
        if not is_position(rule_set.rules.generator.geometry, &position, rule_set.variant.max_pieces):
            raise ValueError("the bitboards are not a position of this variant")
        self.reserve(1)
        self.ply = 0
        begin(self.states, &position)
        self.rule_set = rule_set

    def __dealloc__(self):
        PyMem_Free(self.states)
        PyMem_Free(self.played)

    @cython.final
    cdef State* state(self) except NULL:
        if self.rule_set is None:
            raise TypeError("the board was never initialised")
        return &self.states[self.ply]

    @cython.final
    cdef int reserve(self, int plies) except -1:
        cdef void* grown
        cdef size_t capacity = 2 * <size_t>plies + 14
        if plies < self.capacity:
            return 0
        grown = PyMem_Realloc(self.states, capacity * sizeof(State)) if capacity < 1 << 30 else NULL
        if grown:
            self.states = <State*>grown
            grown = PyMem_Realloc(self.played, capacity * sizeof(CMove))
        if not grown:
            raise MemoryError("no memory for a longer game")
        self.played = <CMove*>grown
        self.capacity = capacity
        return 0

    @cython.final
    cdef int append(self, const CMove* move) except -1:
        self.reserve(self.ply + 1)
        self.played[self.ply] = move[0]
        advance(&self.rule_set.rules, &self.states[self.ply], move, &self.states[self.ply + 1])
        self.ply += 1
        return 0

    @cython.final
    cdef int generate(self, CMove* moves) except -1:
        cdef const Position* position = &self.state().position
        cdef int total = legal_moves(&self.rule_set.rules.generator, position, moves)
        return refuse_too_many_moves() if total == TOO_MANY_MOVES else total

    @property
    def turn(self):
        return COLORS[self.state().position.side]

    @property
    def bitboards(self):
        """White's pieces, Black's, and the kings of both, with the bits that `rule_set.bits` gives."""
        return colour_bitboards(&self.state().position)

    @property
    def key(self):
        """A 64-bit hash of the position and the side to move."""
        return self.state().key

    @property
    def legal_moves(self):
        cdef Position position = self.state().position
        cdef CMove* moves = borrow_list()
        cdef int index, total
        cdef list listed
        cdef Move wrapped
        try:
            total = self.generate(moves)
            listed = new_list(total)
            for index in range(total):
                wrapped = spare_move(index)
                if wrapped.rule_set is not self.rule_set:
                    wrapped.rule_set = self.rule_set
                wrapped.position, wrapped.move = position, moves[index]
                Py_INCREF(wrapped)
                fill_place(listed, index, wrapped)
            return listed
        finally:
            give_back(moves)

    @property
    def move_stack(self):
        """The moves played since the set-up position."""
        return moves_from(self, 0)

    @property
    def reversible_plies(self):
        """How many of the last moves could be undone by play: no position before them can recur."""
        return self.state().counters.reversible

    @property
    def draw_counters(self):
        """The plies that the draw rules count: `idle`, `settled` and `held` of _rules.pxd, or for `held` the runs."""
        cdef const State* state = self.state()
        return state.counters.idle, state.counters.settled, state.counters.held | state.position.runs

    @property
    def king_runs(self):
        """Where a king's steps in a row are limited: by colour, how many it has made and its square."""
        return unpack_runs(self.rule_set, self.state().position.runs)

    def repetitions(self):
        """How often the position has occurred, this time included."""
        return occurrences(self.state())

    @cython.binding(False)  # Python calls such methods faster.
    def push(self, move):
        """push($self, /, move)\n--\n\nPlays a Move or its text, and returns it. A refused move changes nothing."""
        cdef Position* position = &self.state().position
        cdef Move legal
        if not (
            isinstance(move, Move) and (<Move>move).rule_set is self.rule_set
            and same_position(&(<Move>move).position, position)
        ):
            move = self.parse_move(move)
        legal = <Move?>move
        self.append(&legal.move)
        return legal

    def pop(self):
        """Takes the last move back and returns it."""
        if self.ply == 0:
            raise IndexError("there is no move to take back")
        self.ply -= 1
        return wrap_move(self.rule_set, &self.states[self.ply].position, &self.played[self.ply])

    def moves_along(self, squares):
        """The legal moves that the square numbers name: the one with that very route, or else all that they outline."""
        cdef Position position = self.state().position
        cdef Route given
        cdef CMove* moves
        cdef int total
        if not read_route(self.rule_set, squares, &given) or given.length < 2:
            return []
        moves = borrow_list()
        try:
            total = self.generate(moves)
            return (
                fitting(self.rule_set, &position, moves, total, &given, WHOLE)
                or fitting(self.rule_set, &position, moves, total, &given, OUTLINE)
            )
        finally:
            give_back(moves)

    def outcome(self):
        """None while the game goes on. A drawn position keeps its legal moves."""
        cdef const State* state = self.state()
        cdef int result = verdict(&self.rule_set.rules, state)
        if result == PLAYING:
            return None
        if result == LOST or result == WON:
            winner = COLORS[state.position.side ^ (result == LOST)]
            if self.rule_set.rules.generator.traits.crowning_wins and state.position.kings:
                return Outcome(winner, "crowning")
            return Outcome(winner, "no legal move" if state.position.own else "no pieces")
        if result == DRAWN_BY_REPETITION:
            return Outcome(None, "repetition")
        if result == DRAWN_BY_NO_PROGRESS:
            return Outcome(None, "no progress")
        return Outcome(None, self.rule_set.variant.material_rules[result - DRAWN_BY_MATERIAL].reason)

    @cython.binding(False)
    def is_game_over(self):
        """is_game_over($self, /)\n--\n\nWhether there is an `outcome`."""
        cdef const State* state = self.state()
        return verdict(&self.rule_set.rules, state) != PLAYING

    def copy(self):
        """An independent board with the same history."""
        cdef BoardCore twin = type(self).__new__(type(self))
        self.state()
        twin.reserve(self.ply)
        memcpy(twin.states, self.states, (self.ply + 1) * sizeof(State))
        memcpy(twin.played, self.played, self.ply * sizeof(CMove))
        twin.ply = self.ply
        twin.rule_set = self.rule_set
        if hasattr(self, "__dict__"):
            twin.__dict__.update(self.__dict__)
        return twin

    def without_history(self):
        """A board that is set up with this position."""
        cdef BoardCore bare = type(self).__new__(type(self))
        bare.reserve(1)
        begin(bare.states, &self.state().position)
        bare.rule_set = self.rule_set
        return bare

    def moves_since(self, BoardCore earlier not None):
        """The moves that this game adds to an earlier copy of it, or None if that is not one."""
        cdef int ply
        if self.rule_set is None or earlier.rule_set is not self.rule_set or earlier.ply > self.ply:
            return None
        if not same_position(&earlier.states[0].position, &self.states[0].position):
            return None
        for ply in range(earlier.ply):
            if not same_move(&earlier.played[ply], &self.played[ply]):
                return None
        return moves_from(self, earlier.ply)

    def root(self):
        """A board with the set-up position and no moves."""
        cdef BoardCore start = self.copy()
        start.ply = 0
        return start


def with_fast_calls(type subclass not None):
    """Python's shortcut for calling a compiled method works only if the object's own class holds it, not a base."""
    if not issubclass(subclass, BoardCore):
        raise TypeError("only a subclass of BoardCore can hold its methods")
    for name in ("push", "is_game_over"):  # They have `binding(False)`, which makes them such descriptors.
        method = BoardCore.__dict__[name]
        setattr(subclass, name, new_method(<PyTypeObject*>subclass, (<PyMethodDescrObject*>method).d_method))
    return subclass
