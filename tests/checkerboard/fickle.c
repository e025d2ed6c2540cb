/* An engine for the host's tests. It moves 11-15 whatever the board, until `set fault N` tells it how to go wrong. */
#include <stdio.h>
#include <string.h>

#include "interface.h"

enum { NONE, CRASH, HANG, DAWDLE };
static int fault, moves;

__declspec(dllexport) int WINAPI enginecommand(const char *command, char *reply) {
    puts("moved 0 0 0 chatter on standard output");
    fflush(stdout);
    if (!strcmp(command, "name")) return sprintf(reply, "Fickle\n1.0");
    return sscanf(command, "set fault %d", &fault) == 1;
}

__declspec(dllexport) int WINAPI getmove(Board board, int colour, double seconds, char *status, volatile int *play_now,
                                         int info, int clock, Move *move) {
    if (moves++) { /* The first is the host's warm-up. */
        if (fault == CRASH) *(volatile int *)NULL = 0;
        while (fault == HANG || (fault == DAWDLE && !*play_now)) Sleep(1);
    }
    *piece_on(board, 15) = *piece_on(board, 11);
    *piece_on(board, 11) = EMPTY;
    sprintf(status, "depth 7/9");
    return UNKNOWN;
}
