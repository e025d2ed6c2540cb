#include "notation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void write_fen(Board board, int colour, char fen[FEN_BYTES]) {
    fen += sprintf(fen, "%c", colour == WHITE ? 'W' : 'B');
    for (int side = WHITE; side <= BLACK; side++) {
        const char *comma = "";
        fen += sprintf(fen, ":%c", side == WHITE ? 'W' : 'B');
        for (int square = 1; square <= 32; square++) {
            int piece = *piece_on(board, square);
            if ((piece & (WHITE | BLACK)) != side) continue;
            fen += sprintf(fen, "%s%s%d", comma, piece & KING ? "K" : "", engine_number(place_of(square)));
            comma = ",";
        }
    }
}

/* A number or a name such as c3. Moves the text past it, and returns its square or 0. */
static int read_square(const char **text, int numbering) {
    const char *at = *text;
    char *end;
    long number;
    if (at[0] >= 'a' && at[0] <= 'h' && at[1] >= '1' && at[1] <= '8') {
        *text += 2;
        return square_at((Place){'h' - at[0], '8' - at[1]});
    }
    number = strtol(at, &end, 10);
    *text = end;
    return number >= 1 && number <= 32 ? renumbered((int)number, numbering) : 0;
}

static int read_colour(const char **text) {
    int colour = **text == 'W' ? WHITE : **text == 'B' ? BLACK : EMPTY;
    *text += colour != EMPTY;
    return colour;
}

BOOL read_fen(const char *text, Board board, int *colour) {
    memset(board, 0, sizeof(Board));
    if (!(*colour = read_colour(&text))) return FALSE;
    while (*text == ':') {
        text++;
        int side = read_colour(&text);
        if (!side) return FALSE;
        for (; *text && *text != ':'; text += *text == ',') {
            int kind = *text == 'K' ? KING : MAN, square;
            text += kind == KING;
            if (!(square = read_square(&text, variant->gui_numbering))) return FALSE;
            *piece_on(board, square) = side | kind;
        }
    }
    return !*text;
}

BOOL take_back(Board board, int *colour, const char *history, char steps[STEPS_BYTES]) {
    const char *text = strchr(history, ' ');
    unsigned char from[MAX_STEPS], to[MAX_STEPS];
    int total = 0;
    for (; text && *text == ' ' && text[1] && total < MAX_STEPS; total++) {
        if (!(from[total] = read_square(&text, variant->gui_numbering)) || *text++ != '-') return FALSE;
        if (!(to[total] = read_square(&text, variant->gui_numbering))) return FALSE;
        steps += sprintf(steps, " %d-%d", engine_number(place_of(from[total])), engine_number(place_of(to[total])));
    }
    if (!total) return FALSE;
    while (total--) {
        int *origin = piece_on(board, from[total]), *target = piece_on(board, to[total]);
        *colour ^= WHITE | BLACK;
        if (*origin != EMPTY || *target != (*colour | KING)) return FALSE;
        *origin = *target;
        *target = EMPTY;
    }
    return TRUE;
}

static BOOL add_victim(Board board, Place landing, Move *move) {
    Place at = move->to;
    int x_step = landing.x > at.x ? 1 : -1, y_step = landing.y > at.y ? 1 : -1;
    if (abs(landing.x - at.x) != abs(landing.y - at.y)) return FALSE;
    for (; at.x != landing.x; at.x += x_step, at.y += y_step) {
        if (board[at.x][at.y] & ~move->old_piece & (WHITE | BLACK)) {
            move->victims[move->jumps] = at;
            move->victim_pieces[move->jumps++] = board[at.x][at.y];
            return TRUE;
        }
    }
    return FALSE;
}

BOOL read_move(Board board, const char *text, Move *move) {
    int square = read_square(&text, variant->engine_numbering), landings = 0;
    if (!square || *piece_on(board, square) == EMPTY) return FALSE;
    *move = (Move){.old_piece = *piece_on(board, square), .new_piece = *piece_on(board, square)};
    move->from = move->to = move->path[0] = place_of(square);
    for (; *text == '-' || *text == 'x'; landings++) {
        BOOL is_jump = *text++ == 'x';
        if (landings == MAX_JUMPS || !(square = read_square(&text, variant->engine_numbering))) return FALSE;
        if (is_jump && !add_victim(board, place_of(square), move)) return FALSE;
        move->to = move->path[landings + 1] = place_of(square);
        if (move->to.y == (move->old_piece & WHITE ? 0 : 7) && (variant->crowns_in_passing || *text != 'x'))
            move->new_piece = (move->old_piece & ~MAN) | KING;
    }
    return landings > 0;
}

int write_move(const Move *move, char *text) {
    int length = sprintf(text, "%d", engine_number(move->from));
    for (int landing = 1; landing <= max(move->jumps, 1); landing++)
        length += sprintf(text + length, "%c%d", move->jumps ? 'x' : '-', engine_number(move->path[landing]));
    return length;
}

void make_move(Board board, const Move *move) {
    for (int jump = 0; jump < move->jumps; jump++) board[move->victims[jump].x][move->victims[jump].y] = EMPTY;
    board[move->from.x][move->from.y] = EMPTY;
    board[move->to.x][move->to.y] = move->new_piece;
}
