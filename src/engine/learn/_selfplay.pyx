"""The self-play game loop."""
from libc.stdint cimport uint64_t
from libc.stdlib cimport abs

from engine._alphabeta.root cimport forget, iterate, prepare
from engine._alphabeta.table cimport clear, grow_older
from engine._alphabeta.thread cimport MAX_DEPTH, MAX_HISTORY, Thread
from engine._alphabeta.worker cimport Worker
from engine._board cimport refuse_too_many_moves
from engine._moves.position cimport Move, Position
from engine._network.layout cimport logit_of
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport count, random_below, random_stream
from engine._platform.scratch cimport Scratch
from engine._rules cimport DRAWN_BY_REPETITION, LOST, PLAYING, WON, State, advance, begin, occurrences, verdict
from engine.learn._endings cimport random_ending, random_square
from engine.learn._record cimport BEST_PLAY, EXPLORATION, GAME_END, LOGIT_UNIT, MAX_RECORD_SCORE, Record

cdef extern from "Python.h":
    int check_signals "PyErr_CheckSignals"()

cdef enum:
    NODES_PER_CHECK = 100000
    MAX_PLIES = 400
    MIN_ENDING_PIECES = 5
    MAX_ENDING_PIECES = 10
    OPENING_PLIES = 12  # up to this many explore at the start of a game
    EXPLORE_ONE_IN = 60  # of the later moves
    IDLE_PLIES = 40  # to a draw, where the rules allow more
    LEVEL_PLIES = 6  # idle and with a level score, to a draw
    LEVEL_SCORE = LOGIT_UNIT // 8
    HARD_LIMIT = 6  # times the node budget

MAX_RECORDS_PER_GAME = MAX_PLIES

cdef struct Player:
    Thread* thread
    State* states  # room for a game
    uint64_t random
    uint64_t nodes  # no iteration starts after this many
    uint64_t endings  # the percentage of games that start from a random ending
    uint64_t unchecked_nodes
    bint interrupted


cdef bint is_interrupted(Player* player) noexcept nogil:
    """Lets Python see Ctrl-C now and then, and leaves its exception pending."""
    player.unchecked_nodes += player.nodes
    if player.unchecked_nodes >= NODES_PER_CHECK:
        player.unchecked_nodes = 0
        with gil:
            player.interrupted = check_signals() != 0
    return player.interrupted


cdef Position thinned(Player* player, Position position) noexcept nogil:
    """Half the games start with men missing, and a few of those with unequal sides."""
    while random_below(&player.random, 2) and count(position.own) > 6:
        position.own ^= random_square(&player.random, position.own)
        position.foe ^= random_square(&player.random, position.foe)
    if not random_below(&player.random, 20):
        if random_below(&player.random, 2):
            position.own ^= random_square(&player.random, position.own)
        else:
            position.foe ^= random_square(&player.random, position.foe)
    return position


cdef void keep_random_moves(Player* player, int kept) noexcept nogil:
    """The best of a few random moves is varied, and only now and then a blunder."""
    cdef Move* moves = player.thread.root_moves
    cdef int index, other
    kept = min(kept, player.thread.root_count)
    for index in range(kept):
        other = index + <int>random_below(&player.random, player.thread.root_count - index)
        moves[index], moves[other] = moves[other], moves[index]
    player.thread.root_count = kept


cdef int think(Player* player, uint64_t nodes) noexcept nogil:
    """Leaves the best move first among the root moves, and returns its score in a record's units."""
    cdef Thread* thread = player.thread
    cdef int depth
    cdef double logit
    grow_older(&thread.table)
    for depth in range(1, MAX_DEPTH + 1):
        iterate(thread, depth, 1)
        if thread.aborted or thread.nodes >= nodes:
            break
    logit = LOGIT_UNIT * logit_of(thread.network, thread.lines[0].score)
    return <int>max(<double>-MAX_RECORD_SCORE, min(<double>MAX_RECORD_SCORE, logit))


cdef int play_game(Player* player, const Position* start, Record* records) noexcept nogil:
    """Records each position that has no capture, and returns their number."""
    cdef Thread* thread = player.thread
    cdef State* state = player.states
    cdef Position position
    cdef int ply, index, score, pieces, total = 0, level = 0, opening = 0, ending = PLAYING
    if player.endings and random_below(&player.random, 100) < player.endings:
        pieces = MIN_ENDING_PIECES + random_below(&player.random, MAX_ENDING_PIECES - MIN_ENDING_PIECES + 1)
        position = random_ending(&player.random, thread.rules.generator.geometry, pieces)
    else:
        position = thinned(player, start[0])
        opening = 2 + <int>random_below(&player.random, OPENING_PLIES - 1)
    begin(state, &position)
    for ply in range(min(<int>MAX_PLIES, <int>MAX_HISTORY)):
        ending = verdict(&thread.rules, state)
        if occurrences(state) >= thread.rules.repetitions:  # even where the rules let the game go on
            ending = DRAWN_BY_REPETITION
        if ending != PLAYING or state.counters.idle >= IDLE_PLIES or min(level, state.counters.idle) >= LEVEL_PLIES:
            break
        prepare(thread, state)
        if thread.overflowed or is_interrupted(player):
            return 0
        if thread.root_count > 1 and (ply < opening or not random_below(&player.random, EXPLORE_ONE_IN)):
            keep_random_moves(player, 2)
            think(player, player.nodes // 8)
            if total:
                records[total - 1].sequel = EXPLORATION
        elif thread.root_count > 1 or not thread.root_moves[0].captured:
            score = think(player, player.nodes)
            level = level + 1 if abs(score) <= LEVEL_SCORE else 0
            if not thread.root_moves[0].captured and thread.lines[0].depth:
                position = state.position
                records[total] = Record(
                    position.own, position.foe, position.kings, score, ply, position.side, 0, BEST_PLAY, 0
                )
                total += 1
        advance(&thread.rules, state, &thread.root_moves[0], state + 1)
        state += 1
    for index in range(total if ending == LOST or ending == WON else 0):
        records[index].result = -1 if (records[index].side == state.position.side) == (ending == LOST) else 1
    if total and records[total - 1].sequel == BEST_PLAY:
        records[total - 1].sequel = GAME_END
    return total


cdef Py_ssize_t play_games(Player* player, uint64_t seed, uint64_t first, int games, Record* records) except -1:
    cdef Position start = player.thread.states[<int>MAX_HISTORY].position
    cdef Py_ssize_t total = 0
    cdef int game
    with nogil:
        for game in range(games):
            # A game depends only on the seed and its number, however the run is divided.
            player.random = random_stream(seed, first + game)
            clear(&player.thread.table)
            forget(player.thread)
            total += play_game(player, &start, records + total)
            if player.thread.overflowed or player.interrupted:
                break
    if player.interrupted:
        return -1
    return refuse_too_many_moves() if player.thread.overflowed else total


def play(Worker worker not None, uint64_t seed, uint64_t first, int games, uint64_t nodes, int endings, out):
    """Plays from the position that `worker` was prepared with, and returns the number of records put in `out`."""
    cdef Scratch game = Scratch((MAX_PLIES + 1) * sizeof(State))
    cdef Player player = Player(worker.thread, <State*>game.memory, 0, nodes, endings, 0, False)
    if worker.control is None or games < 1 or <size_t>len(out) < <size_t>games * MAX_PLIES:
        raise ValueError("the worker is unprepared, or the buffer is too small for the games")
    player.thread.node_limit = HARD_LIMIT * nodes
    player.thread.interrupted = NULL
    return play_games(&player, seed, first, games, <Record*>contents(out, len(out) * sizeof(Record), True))
