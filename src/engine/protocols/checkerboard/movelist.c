#include "movelist.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_BYTES = 128, FRAME_BYTES = sizeof "movelist 28,;", CLICKS_A_MOVE = 2 };

static Page page;
static struct { char fen[FEN_BYTES]; int requests, first; } paged; /* the position, and where its page begins */

static int listed(Place place) { return gui_number(place) + variant->list_offset; }

static int write_entry(const Move *move, char *text) {
    int length = sprintf(text, "%d,%d,%d,%d,%d", move->jumps, move->old_piece, move->new_piece, listed(move->from),
                         listed(move->to));
    for (int jump = 0; jump < move->jumps; jump++)
        length += sprintf(text + length, ",%d,%d,%d", listed(move->path[jump + 1]), listed(move->victims[jump]),
                          move->victim_pieces[jump]);
    return length + sprintf(text + length, ";");
}

static void write_entries(const Move *moves, int total, char *reply) {
    reply += sprintf(reply, total ? "movelist %d," : "movelist %d", total);
    for (int index = 0; index < total; index++) reply += write_entry(&moves[index], reply);
}

/* How many moves a reply holds, from `first` on and round the end. */
static int room_for(const Move *moves, int total, int first) {
    char entry[ENTRY_BYTES];
    int size = 0, bytes = FRAME_BYTES;
    while (size < min(total, LIST_MOVES) && (bytes += write_entry(&moves[(first + size) % total], entry)) <= REPLY_BYTES)
        size++;
    return size;
}

static int by_origin(const void *one, const void *other) {
    return square_at(((const Move *)one)->from) - square_at(((const Move *)other)->from);
}

static BOOL follows_same_piece(const Move *moves, int total, int index) {
    return index > 0 && index < total && !by_origin(&moves[index - 1], &moves[index]);
}

/* A click on a piece with one listed move plays that move, so no page may end or begin with just one of several. */
static BOOL strands_a_move(const Move *moves, int total, int end) {
    return follows_same_piece(moves, total, end) &&
           !(follows_same_piece(moves, total, end - 1) && follows_same_piece(moves, total, end + 1));
}

static BOOL is_empty(Board board, Place at) {
    return at.x >= 0 && at.x < 8 && at.y >= 0 && at.y < 8 && board[at.x][at.y] == EMPTY;
}

/* The routes of a lifted piece's short jumps. Its steps are added to `steps`. */
static int count_native_moves(Board board, Place from, int piece, int *steps) {
    int routes = 0;
    for (int direction = 0; direction < 4; direction++) {
        int across = direction & 1 ? 1 : -1, up = direction & 2 ? 1 : -1;
        Place next = {from.x + across, from.y + up}, beyond = {next.x + across, next.y + up};
        if (piece & MAN && up != (piece & BLACK ? 1 : -1)) continue;
        *steps += is_empty(board, next);
        if (!is_empty(board, beyond) || !(board[next.x][next.y] & ~piece & (WHITE | BLACK))) continue;
        int victim = board[next.x][next.y];
        board[next.x][next.y] = EMPTY;
        int further = count_native_moves(board, beyond, piece, steps);
        routes += max(further, 1);
        board[next.x][next.y] = victim;
    }
    return routes;
}

/* Whether the generator of CheckerBoard's own game finds some moves here, and has room for them. */
static BOOL suits_native_rules(Board board, int colour) {
    int steps = 0, routes = 0;
    for (int square = 1; square <= 32; square++) {
        int piece = *piece_on(board, square);
        if (!(piece & colour)) continue;
        *piece_on(board, square) = EMPTY;
        routes += count_native_moves(board, place_of(square), piece, &steps);
        *piece_on(board, square) = piece;
    }
    int total = routes ? routes : steps;
    return total > 0 && total <= LIST_MOVES;
}

/* Each click asks for the list anew, so a move that was refused is on another page when the user tries again. */
static void turn_to_page(Board board, int colour, Move *moves, int total) {
    char fen[FEN_BYTES];
    write_fen(board, colour, fen);
    if (strcmp(fen, paged.fen)) paged.requests = paged.first = 0;
    else if (++paged.requests % CLICKS_A_MOVE == 0) paged.first = (paged.first + page.size) % total;
    strcpy(paged.fen, fen);
    qsort(moves, total, sizeof *moves, by_origin);
    page.size = room_for(moves, total, paged.first);
    while (strands_a_move(moves, total, (paged.first + page.size) % total)) page.size--;
    for (int index = 0; index < page.size; index++) page.moves[index] = moves[(paged.first + index) % total];
    page.is_binding = variant->is_native || !suits_native_rules(board, colour);
}

/* CheckerBoard keeps a list that has a surplus ';' for the user's clicks. For a search it drops it, asks its own
   generator whether there is any move, and takes the engine's word for which. That leaves the engine every move. */
void write_move_list(Board board, int colour, Move *moves, int total, char reply[REPLY_BYTES]) {
    if (room_for(moves, total, 0) == total) {
        write_entries(moves, total, reply);
        return;
    }
    turn_to_page(board, colour, moves, total);
    write_entries(page.moves, page.size, reply);
    if (!page.is_binding) strcat(reply, ";");
}

/* An empty list would lose the game, and with none CheckerBoard reads one that it never filled. So this has a move that
   no click and no search can match: its square is off the board, but still within CheckerBoard's array. */
void write_unplayable_list(char reply[REPLY_BYTES]) {
    int nowhere = variant->list_offset ? variant->list_offset : 33;
    paged.fen[0] = '\0';
    sprintf(reply, "movelist 1,0,%d,%d,%d,%d;", BLACK | MAN, BLACK | MAN, nowhere, nowhere);
}

Page page_shown(Board board, int colour) {
    char fen[FEN_BYTES];
    write_fen(board, colour, fen);
    return strcmp(fen, paged.fen) ? (Page){0} : page;
}
