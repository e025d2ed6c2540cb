/* What CheckerBoard and its engines agree on. */
#ifndef CROWNHEAD_INTERFACE_H
#define CROWNHEAD_INTERFACE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { EMPTY = 0, WHITE = 1, BLACK = 2, MAN = 4, KING = 8 }; /* A piece is a colour and a kind. */
enum { DRAW, WIN, LOSS, UNKNOWN };                           /* for the mover; a DRAW ends a match game */
enum { NEW_GAME = 1, EXACT_TIME = 2, CLOCK_SHIFT = 2 };      /* in `info` */
enum { STATUS_BYTES = 1024, REPLY_BYTES = 1024, MAX_JUMPS = 11 };

typedef int Board[8][8]; /* [x][y], with Black's men starting on y = 0 to 2 */
typedef struct { int x, y; } Place;

typedef struct {
    int jumps, new_piece, old_piece;
    Place from, to;
    Place path[MAX_JUMPS + 1]; /* the landings, from index 1 */
    Place victims[MAX_JUMPS + 1];
    int victim_pieces[MAX_JUMPS + 1];
} Move;

typedef int WINAPI GetMove(Board board, int colour, double seconds, char *status, volatile int *play_now, int info,
                           int clock, Move *move);
typedef int WINAPI EngineCommand(const char *command, char *reply);

/* Squares run from 1 to 32 as in American checkers. In Russian and Brazilian, 1 is b8. */
static inline Place place_of(int square) {
    int y = (square - 1) / 4;
    return (Place){6 - 2 * ((square - 1) % 4) + y % 2, y};
}

static inline int square_at(Place place) { return 4 * (place.y + 1) - place.x / 2; }

static inline int *piece_on(Board board, int square) {
    Place place = place_of(square);
    return &board[place.x][place.y];
}

#endif
