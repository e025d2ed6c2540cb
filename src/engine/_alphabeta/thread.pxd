# One thread's search: its memory, and what the root and the tree below it both do with it.
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from engine._alphabeta.oracle cimport Oracle
from engine._alphabeta.ordering cimport KEY_BLOCK, History, Tried
from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.score cimport MAX_PLY, final_score
from engine._alphabeta.table cimport Table
from engine._moves.position cimport MAX_MOVES, TOO_MANY_MOVES, Move
from engine._network.layout cimport Accumulator, Network
from engine._platform.intrinsics cimport load, now, require
from engine._rules cimport Rules, State, no_move_verdict

cdef enum:
    MAX_DEPTH = 100
    MAX_LINES = 256
    CACHED_EVALUATIONS = 32768
    FIRST_POLL_NODES = 64
    POLL_NODES = 1024
    MAX_HISTORY = 1024  # earlier positions that the repetition scan looks at

cdef struct Signals:  # shared by the threads of a search, and written from outside it
    uint64_t stop
    uint64_t deadline  # microseconds on the clock of `now`, or 0 for none

cdef struct Line:
    int score
    int depth  # 0 until the line has been searched
    int length
    Move moves[MAX_PLY]

cdef struct Ply:  # what the search remembers of one ply of the current line
    int last_step  # the step_index of the move that led here
    unsigned accumulator_level  # the steps since the root
    unsigned captures  # the captures in a row that led here
    Tried tried
    Line pv  # the best line from here

# One thread's search. It starts zeroed; the owner fills in the first group, then calls `prepare`.
cdef struct Thread:
    Accumulator accumulator  # first, for its alignment
    Rules rules
    Parameters tuned
    Table table
    Oracle oracle
    const Network* network
    Signals* signals
    bint selective  # without it the search returns the plain minimax value
    uint64_t node_limit  # or 0
    bint (*interrupted)(Thread*) noexcept nogil  # NULL, or asked at every poll

    uint64_t nodes
    uint64_t next_poll
    uint64_t oracle_hits
    int root_depth
    int seldepth
    int unprobed_ply  # where the oracle has been asked already, or 0
    int damping  # what an evaluation loses for each idle ply, in 65,536ths
    bint aborted
    bint overflowed  # aborted by a position with more than MAX_MOVES moves
    double last_interrupt_check

    int root_count
    Move root_moves[MAX_MOVES]  # best first
    Line lines[MAX_LINES]
    Line finished  # the best line of the last whole iteration

    uint64_t evaluations[CACHED_EVALUATIONS]  # a key's high 48 bits over its score; zero these with a new network
    History history
    Ply stack[MAX_PLY + 1]
    State states[MAX_HISTORY + MAX_PLY + 1]  # the game's, the root at MAX_HISTORY, and the current line's
    Move arena[(MAX_PLY + 1) * MAX_MOVES]  # the move lists of the current line, end to end
    uint32_t keys[(MAX_PLY + 1) * (MAX_MOVES + KEY_BLOCK)]  # likewise, for ordering them


cdef inline bint says_stop(const Signals* signals) noexcept nogil:
    cdef uint64_t deadline = load(&signals.deadline)
    return load(&signals.stop) != 0 or (deadline != 0 and now() * 1e6 >= deadline)


cdef inline int no_move_score(const Thread* thread, const State* state, int ply) noexcept nogil:
    return final_score(no_move_verdict(&thread.rules, &state.position), ply)


cdef inline void schedule_poll(Thread* thread) noexcept nogil:
    """The first nodes are the slowest, since they touch memory for the first time."""
    thread.next_poll = thread.nodes + min(FIRST_POLL_NODES + thread.nodes // 4, <uint64_t>POLL_NODES)
    if thread.node_limit:
        thread.next_poll = min(thread.next_poll, thread.node_limit)


cdef inline int checked_count(Thread* thread, int total) noexcept nogil:
    if total == TOO_MANY_MOVES:
        thread.aborted = thread.overflowed = True
        return 0
    return total


cdef inline void update_pv(Line* line, const Move* move, const Line* rest) noexcept nogil:
    require(rest.length < MAX_PLY)
    line.moves[0] = move[0]
    memcpy(&line.moves[1], rest.moves, rest.length * sizeof(Move))
    line.length = rest.length + 1
