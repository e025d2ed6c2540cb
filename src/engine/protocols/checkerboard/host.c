/* Loads a CheckerBoard engine, and passes it one call for each line of standard input:

     command TEXT                                    -> reply HANDLED TEXT
     getmove COLOUR SECONDS INFO CLOCK MS SQUARES    -> moved RESULT FROM TO SQUARES STATUS
     quit

   SQUARES are 32 hexadecimal digits, a piece for each square. After MS milliseconds the engine is told to play now.
   Lines are UTF-8, while an engine's text is in the system's code page. */
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"

enum { LINE_BYTES = 1 << 16 };

static FILE *answers;
static char text[LINE_BYTES]; /* far more than an engine may write, since some write more than they may */
static volatile int play_now;

static LONG WINAPI exit_on_crash(EXCEPTION_POINTERS *crash) {
    fprintf(stderr, "the DLL crashed with exception %08lX\n", crash->ExceptionRecord->ExceptionCode);
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), 3);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void CALLBACK hurry(void *unused, BOOLEAN fired) { play_now = 1; }

static void read_squares(const char *squares, Board board) {
    memset(board, 0, sizeof(Board));
    for (int square = 1; square <= 32; square++)
        *piece_on(board, square) = strtol((char[]){squares[square - 1], '\0'}, NULL, 16);
}

static void write_squares(Board board) {
    for (int square = 1; square <= 32; square++) fprintf(answers, "%x", *piece_on(board, square) & 15);
}

static void recode(char *bytes, UINT from, UINT to) {
    static wchar_t wide[LINE_BYTES];
    if (MultiByteToWideChar(from, 0, bytes, -1, wide, LINE_BYTES))
        WideCharToMultiByte(to, 0, wide, -1, bytes, LINE_BYTES - 1, NULL, NULL);
}

static void end_answer(void) {
    recode(text, CP_ACP, CP_UTF8);
    for (const char *at = text; *at; at++) fputc((unsigned char)*at < ' ' ? ' ' : *at, answers);
    fputc('\n', answers);
    fflush(answers);
}

int wmain(int count, wchar_t **arguments) {
    static char line[LINE_BYTES];
    char squares[33] = "";
    int colour, info;
    unsigned clock, milliseconds;
    double seconds;
    HMODULE engine;
    HANDLE timer;
    Board board;

    answers = _fdopen(_dup(1), "wb");
    _dup2(2, 1); /* What the engine prints must not be taken for an answer. */
    SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(exit_on_crash);
    if (count != 2 || !(engine = LoadLibraryExW(arguments[1], NULL, LOAD_WITH_ALTERED_SEARCH_PATH))) {
        fprintf(answers, "refused it, or a DLL that it needs, cannot be loaded (Windows error %lu)\n", GetLastError());
        return 1;
    }
    GetMove *getmove = (GetMove *)(void *)GetProcAddress(engine, "getmove");
    EngineCommand *enginecommand = (EngineCommand *)(void *)GetProcAddress(engine, "enginecommand");
    if (!getmove || !enginecommand) {
        fprintf(answers, "refused it exports no getmove and enginecommand\n");
        return 1;
    }
    while (fgets(line, sizeof line, stdin)) {
        Move move = {0};
        if (!strncmp(line, "quit", 4)) return 0;
        line[strcspn(line, "\r\n")] = text[0] = '\0';
        if (!strncmp(line, "command ", 8)) {
            recode(line, CP_UTF8, CP_ACP);
            fprintf(answers, "reply %d ", enginecommand(line + 8, text));
        } else if (sscanf(line, "getmove %d %lf %d %u %u %32s", &colour, &seconds, &info, &clock, &milliseconds, squares) == 6) {
            read_squares(squares, board);
            play_now = 0;
            CreateTimerQueueTimer(&timer, NULL, hurry, NULL, milliseconds, 0, WT_EXECUTEINTIMERTHREAD);
            fprintf(answers, "moved %d ", getmove(board, colour, seconds, text, &play_now, info, (int)clock, &move));
            DeleteTimerQueueTimer(NULL, timer, INVALID_HANDLE_VALUE);
            fprintf(answers, "%d %d ", square_at(move.from), square_at(move.to));
            write_squares(board);
            fputc(' ', answers);
        }
        end_answer();
    }
    /* Our parent has died. An engine that was unloaded might save the options of its match. */
    return TerminateProcess(GetCurrentProcess(), 0);
}
