/* CheckerBoard's engine interface, answered by a crownhead process over the UCI-like protocol.
   CheckerBoard calls from several threads at once, so whoever holds the lock reads the engine's lines for all. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "child.h"
#include "notation.h"

#define EXPORT __declspec(dllexport)
#define REGISTRY_KEY "Software\\Crownhead\\CheckerBoard"
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

enum { START_MS = 60000, ANSWER_MS = 5000, ANALYSIS_SECONDS = 3600 };

static const Variant VARIANTS[] = {
#include "variants.inc" /* written by layout.py for each build */
};
const Variant *variant;

enum { HASH, THREADS, BOOK };
static struct { const char *name; DWORD value, low, high; } settings[] = {
    {"hashsize", 64, 1, 1 << 20}, {"searchthreads", 1, 1, 256}, {"book", 2, 0, 3}};
static const int BOOK_VARIETY[] = {0, 12, 4, 0}; /* off, all kinds of moves, good moves, best moves */

static HMODULE module;
static wchar_t module_path[1024];
static CRITICAL_SECTION lock, searching;
static char history[HISTORY_BYTES];

static struct { /* what the engine has said */
    char report[STATUS_BYTES], refusal[STATUS_BYTES], best_move[128], legal_moves[LINE_BYTES];
    int result;
    BOOL is_ready;
} heard;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static double number_after(const char *line, const char *word) {
    const char *found = strstr(line, word);
    return found ? atof(found + strlen(word)) : 0;
}

static void hear_report(const char *line) {
    const char *pv = strstr(line, " pv ");
    int mate = (int)number_after(line, " mate "), depth = (int)number_after(line, " depth ");
    char score[32];
    heard.result = mate > 0 ? WIN : mate < 0 ? LOSS : UNKNOWN;
    if (mate)
        snprintf(score, sizeof score, "%s in %d", mate > 0 ? "win" : "loss", abs(mate));
    else
        snprintf(score, sizeof score, "%.0f", number_after(line, " cp "));
    if (!number_after(line, " nodes "))
        snprintf(heard.report, STATUS_BYTES, "book move, value=%s, pv %.200s", score, pv + 4);
    else
        snprintf(heard.report, STATUS_BYTES, "value=%s, depth %d/%.0f, %.2f s, %.0f kN/s,%s pv %.200s", score, depth,
                 number_after(line, " seldepth "), number_after(line, " time ") / 1000,
                 number_after(line, " nps ") / 1000, strstr(line, " tbhits ") ? " databases," : "", pv + 4);
}

static void hear(void) {
    const char *line, *rest;
    for (int lines = 0; lines < 1000 && (line = child_read_line()); lines++) {
        if ((rest = after(line, "info string error: "))) snprintf(heard.refusal, STATUS_BYTES, "Crownhead: %.900s", rest);
        else if (after(line, "info depth ") && strstr(line, " pv ")) hear_report(line);
        else if ((rest = after(line, "bestmove "))) snprintf(heard.best_move, sizeof heard.best_move, "%.127s", rest);
        else if ((rest = after(line, "Legal moves:"))) strcpy(heard.legal_moves, rest);
        else if (after(line, "readyok")) heard.is_ready = TRUE;
    }
}

/* NULL once the engine has taken all that was sent, or else what went wrong. */
static const char *catch_up(DWORD milliseconds) {
    ULONGLONG deadline = GetTickCount64() + milliseconds;
    heard.is_ready = FALSE;
    heard.refusal[0] = '\0';
    child_send("isready");
    for (int turn = 0; hear(), child_is_running() && !heard.is_ready; turn++) {
        if (GetTickCount64() > deadline) child_end("does not answer. It starts again at the next move.");
        Sleep(turn > 1000); /* The answer is usually quicker than the shortest sleep. */
    }
    return !child_is_running() ? child_trouble() : heard.refusal[0] ? heard.refusal : NULL;
}

static const char *set_position(Board board, int colour) {
    const char *trouble;
    char fen[FEN_BYTES];
    if (!child_is_running()) {
        if (!child_start(module_path)) return child_trouble();
        child_send("setoption name Variant value %s", variant->name);
        child_send("setoption name NoProgressMoves value %d", variant->no_progress_moves);
        if ((trouble = catch_up(START_MS))) return trouble;
    }
    write_fen(board, colour, fen);
    child_send("position fen %s", fen);
    return catch_up(ANSWER_MS);
}

/* If the engine refuses the history, it keeps the bare position. */
static void set_history(Board board, int colour) {
    char fen[FEN_BYTES], steps[STEPS_BYTES];
    Board earlier;
    memcpy(earlier, board, sizeof earlier);
    if (!take_back(earlier, &colour, history, steps)) return;
    write_fen(earlier, colour, fen);
    child_send("position fen %s moves%s", fen, steps);
}

/* Returns the milliseconds that the search may take. */
static double go(double seconds, int info, unsigned clock) {
    static const int UNIT_MS[] = {0, 1, 10, 100};
    int unit = UNIT_MS[info >> CLOCK_SHIFT & 3], left = unit * (clock >> 16), increment = unit * (clock & 0xFFFF);
    double milliseconds = seconds > 0.001 ? 1000 * min(seconds, 1e8) : 1;
    child_send("setoption name UCI_AnalyseMode value %d", !unit && seconds >= ANALYSIS_SECONDS);
    if (unit) child_send("go wtime %d btime %d winc %d binc %d", left, left, increment, increment);
    else child_send("go movetime %.0f", milliseconds);
    return unit ? left : milliseconds;
}

static const char *prepare(Board board, int colour, int info) {
    const char *trouble = set_position(board, colour);
    if (trouble) return trouble;
    child_send("setoption name Hash value %lu", settings[HASH].value);
    child_send("setoption name Threads value %lu", settings[THREADS].value);
    child_send("setoption name Book value %d", settings[BOOK].value != 0);
    child_send("setoption name BookVariety value %d", BOOK_VARIETY[settings[BOOK].value]);
    if (info & NEW_GAME) child_send("ucinewgame");
    if ((trouble = catch_up(START_MS))) return trouble;
    set_history(board, colour);
    heard.best_move[0] = heard.report[0] = '\0';
    heard.result = UNKNOWN;
    return NULL;
}

static const char *await_move(double milliseconds, char *status, volatile int *play_now) {
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)milliseconds + ANSWER_MS;
    BOOL stopped = FALSE;
    while (hear(), child_is_running() && !heard.best_move[0]) {
        if (heard.report[0]) strcpy(status, heard.report);
        if (play_now && *play_now && !stopped) {
            child_send("stop");
            deadline = GetTickCount64() + ANSWER_MS;
            stopped = TRUE;
        }
        if (GetTickCount64() > deadline) child_end("does not answer. It starts again at the next move.");
        LeaveCriticalSection(&lock);
        Sleep(1);
        EnterCriticalSection(&lock);
    }
    return heard.best_move[0] ? NULL : child_trouble();
}

static DWORD WINAPI release_module(void *unused) {
    Sleep(200); /* for getmove to have returned */
    FreeLibraryAndExitThread(module, 0);
}

EXPORT int WINAPI getmove(Board board, int colour, double seconds, char *status, volatile int *play_now, int info,
                          int clock, Move *move) {
    const char *trouble;
    Move found = {.from = {1, 0}, .to = {1, 0}}; /* on a light square: harmless, if there is no move and it is played */
    int result = UNKNOWN;
    HMODULE kept; /* CheckerBoard may unload an engine that is still thinking. */
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, module_path, &kept);
    EnterCriticalSection(&searching);
    EnterCriticalSection(&lock);
    if ((trouble = prepare(board, colour, info)) || (trouble = await_move(go(seconds, info, clock), status, play_now))) {
        strcpy(status, trouble);
    } else if (after(heard.best_move, "(none)")) {
        strcpy(status, "There is no legal move.");
        result = LOSS;
    } else if (read_move(board, heard.best_move, &found)) {
        make_move(board, &found);
        strcpy(status, heard.report);
        result = heard.result;
    } else {
        found = (Move){.from = {1, 0}, .to = {1, 0}};
        snprintf(status, STATUS_BYTES, "CheckerBoard cannot take Crownhead's move, %s", heard.best_move);
    }
    if (move) *move = found;
    LeaveCriticalSection(&lock);
    LeaveCriticalSection(&searching);
    CloseHandle(CreateThread(NULL, 0, release_module, NULL, 0, NULL));
    return result;
}

/* Of several captures with the same ends, it gives the first. */
EXPORT int WINAPI islegal(Board board, int colour, int from, int to, Move *move) {
    BOOL legal = FALSE;
    Move found;
    EnterCriticalSection(&lock);
    heard.legal_moves[0] = '\0';
    if (!set_position(board, colour)) {
        child_send("d");
        catch_up(ANSWER_MS);
    }
    for (const char *text = heard.legal_moves; !legal && (text = strchr(text, ' ')); text++) {
        legal = read_move(board, text + 1, &found) && gui_number(found.from) == from && gui_number(found.to) == to;
    }
    if (legal) *move = found;
    LeaveCriticalSection(&lock);
    return legal;
}

static BOOL get_or_set(const char *verb, const char *name, const char *value, char *reply) {
    for (int index = 0; index < COUNT(settings); index++) {
        char *end;
        DWORD number = strtoul(value, &end, 10);
        if (strcmp(name, settings[index].name)) continue;
        if (!strcmp(verb, "set")) {
            if (end == value || number < settings[index].low || number > settings[index].high) return FALSE;
            settings[index].value = number;
            RegSetKeyValueA(HKEY_CURRENT_USER, REGISTRY_KEY, name, REG_DWORD, &number, sizeof number);
        }
        return sprintf(reply, "%lu", settings[index].value) > 0;
    }
    return FALSE;
}

static BOOL obey(const char *command, char *reply) {
    char verb[32] = "", name[32] = "", value[32] = "";
    const char *rest;
    sscanf(command, "%31s %31s %31s", verb, name, value);
    if (!strcmp(verb, "name")) return sprintf(reply, "Crownhead %s%s", CROWNHEAD_VERSION, variant->title) > 0;
    if (!strcmp(verb, "about"))
        return sprintf(reply, "Crownhead %s%s\nby the Crownhead authors, under the MIT licence\n\n"
                              "Values are for the side to move, and a man is 100.", CROWNHEAD_VERSION, variant->title) > 0;
    if (!strcmp(verb, "help")) return TRUE;
    if ((rest = after(command, "set gamehist "))) {
        strcpy(history, strlen(rest) < sizeof history && !strpbrk(rest, "\r\n") ? rest : "");
        return TRUE;
    }
    if (!strcmp(verb, "get") && !strcmp(name, "gametype")) return sprintf(reply, "%d", variant->game_type) > 0;
    if (!strcmp(verb, "get") && !strcmp(name, "protocolversion")) return sprintf(reply, "2") > 0;
    return (!strcmp(verb, "get") || !strcmp(verb, "set")) && get_or_set(verb, name, value, reply);
}

/* Settings reach the engine before its next search, so this never waits for it. */
EXPORT int WINAPI enginecommand(const char *command, char *reply) {
    BOOL handled;
    EnterCriticalSection(&lock);
    reply[0] = '\0';
    if (!(handled = obey(command, reply))) strcpy(reply, "?");
    LeaveCriticalSection(&lock);
    return handled;
}

/* A DLL plays one game, so each variant is a copy under its own name. */
static void choose_variant(void) {
    wchar_t name[COUNT(module_path)], wanted[32];
    const wchar_t *slash = wcsrchr(module_path, L'\\');
    _wcslwr(wcscpy(name, slash ? slash : module_path));
    for (int index = 0; index < COUNT(VARIANTS); index++) {
        mbstowcs(wanted, VARIANTS[index].name, COUNT(wanted));
        if (wcsstr(name, wanted) || (!variant && VARIANTS[index].is_native)) variant = &VARIANTS[index];
    }
}

static void load_settings(void) {
    for (int index = 0; index < COUNT(settings); index++) {
        DWORD value, size = sizeof value;
        if (!RegGetValueA(HKEY_CURRENT_USER, REGISTRY_KEY, settings[index].name, RRF_RT_REG_DWORD, NULL, &value, &size) &&
            value >= settings[index].low && value <= settings[index].high)
            settings[index].value = value;
    }
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *unused) {
    if (reason == DLL_PROCESS_ATTACH) {
        GetModuleFileNameW(module = instance, module_path, COUNT(module_path) - 1);
        InitializeCriticalSection(&lock);
        InitializeCriticalSection(&searching);
        choose_variant();
        load_settings();
    } else if (reason == DLL_PROCESS_DETACH) {
        child_end("was unloaded");
    }
    return TRUE;
}
