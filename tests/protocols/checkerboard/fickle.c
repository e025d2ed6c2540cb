/* An engine for the host's tests. It moves 11-15 whatever the board, until `set fault N` tells it how to go wrong.
   It saves its `book` at each change and when it is unloaded, and it gives the book in use as its depth. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"

enum { NONE, CRASH, HANG, DAWDLE, CRASH_AT_START, HANG_AT_START };
static int fault, moves, is_changed;
static char book[256] = "7";

static void save(void) {
    FILE *file = fopen("book", "w");
    fputs(book, file);
    fclose(file);
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *unused) {
    FILE *file;
    if (reason == DLL_PROCESS_ATTACH && (file = fopen("book", "r"))) {
        fgets(book, sizeof book, file);
        fclose(file);
    }
    if (reason == DLL_PROCESS_DETACH && is_changed) save();
    return TRUE;
}

__declspec(dllexport) int WINAPI enginecommand(const char *command, char *reply) {
    puts("moved 0 0 0 chatter on standard output");
    fflush(stdout);
    if (!strcmp(command, "name")) return sprintf(reply, "Fickle\n1.0");
    if (!strcmp(command, "get book")) return sprintf(reply, "%s", book);
    if (sscanf(command, "set book %255[^\n]", book) == 1) {
        is_changed = TRUE;
        save();
        return FALSE; /* as Cake does for some settings */
    }
    return sscanf(command, "set fault %d", &fault) == 1;
}

__declspec(dllexport) int WINAPI getmove(Board board, int colour, double seconds, char *status, volatile int *play_now,
                                         int info, int clock, Move *move) {
    if (fault == CRASH_AT_START) *(volatile int *)NULL = 0;
    while (fault == HANG_AT_START) Sleep(1);
    if (!moves++) return UNKNOWN; /* The first is the warm-up, which need not give a move. */
    if (fault == CRASH) *(volatile int *)NULL = 0;
    while (fault == HANG || (fault == DAWDLE && !*play_now)) Sleep(1);
    *piece_on(board, 15) = *piece_on(board, 11);
    *piece_on(board, 11) = EMPTY;
    sprintf(status, "depth %d/9", atoi(book));
    return UNKNOWN;
}
