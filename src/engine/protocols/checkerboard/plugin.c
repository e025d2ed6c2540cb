/* CheckerBoard's engine interface, answered by a crownhead process over the UCI-like protocol.
   CheckerBoard calls from several threads at once, so whoever holds the lock reads the engine's lines for all. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "child.h"
#include "movelist.h"
#include "notation.h"

#define EXPORT __declspec(dllexport)
#define REGISTRY_KEY "Software\\Crownhead\\CheckerBoard"
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

enum { START_MS = 60000, ANSWER_MS = 5000, ANALYSIS_SECONDS = 3600, MAX_MOVES = 1024 };

static const Variant VARIANTS[] = {
#include "variants.inc" /* written by layout.py for each build */
};
const Variant *variant;

enum { HASH, THREADS, BOOK, LIST, USE_TABLES, TABLE_PIECES, TABLE_CACHE };
static struct { const char *name; DWORD value, low, high; } settings[] = {
    {"hashsize", 64, 1, 1 << 20}, {"searchthreads", 1, 1, 256}, {"book", 2, 0, 3}, {"listmoves", 1, 0, 1},
    {"enable_wld", 1, 0, 1}, {"max_dbpieces", 24, 0, 24}, {"dbmbytes", 256, 1, 65000}}; /* 24 pieces is "No limit" */
enum { MOST_TABLE_PIECES = 8 };
static const int BOOK_VARIETY[] = {0, 12, 4, 0}; /* off, all kinds of moves, good moves, best moves */

static HMODULE module;
static wchar_t module_path[1024];
static CRITICAL_SECTION lock, searching;
static char history[HISTORY_BYTES];
static BOOL awaits_move;
static Move legal_moves[MAX_MOVES];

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
    if (child_is_running()) catch_up(ANSWER_MS); /* It may have died since we last asked. */
    if (!child_is_running()) {
        /* A search must learn of its engine's death, or it would wait for the new one's move. */
        if (awaits_move || !child_start(module_path)) return child_trouble();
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

/* Fills `legal_moves`, and returns how many there are, or -1 if the engine cannot say. */
static int find_legal_moves(Board board, int colour) {
    int total = 0;
    if (set_position(board, colour)) return -1;
    heard.legal_moves[0] = '\0';
    child_send("d");
    if (catch_up(ANSWER_MS)) return -1;
    for (const char *text = heard.legal_moves; total < MAX_MOVES && (text = strchr(text, ' ')); text++)
        total += read_move(board, text + 1, &legal_moves[total]);
    return total || after(heard.legal_moves, " (none)") ? total : -1;
}

/* Returns the milliseconds that the search may take. */
static double go(double seconds, int info, unsigned clock, const Page *page) {
    static const int UNIT_MS[] = {0, 1, 10, 100};
    int unit = UNIT_MS[info >> CLOCK_SHIFT & 3], left = unit * (clock >> 16), increment = unit * (clock & 0xFFFF);
    double milliseconds = seconds > 0.001 ? 1000 * min(seconds, 1e8) : 1;
    char choice[LINE_BYTES / 8] = "";
    if (page->is_binding) {
        char *end = choice + sprintf(choice, " searchmoves");
        for (int index = 0; index < page->size; index++) {
            *end++ = ' ';
            end += write_move(&page->moves[index], end);
        }
    }
    child_send("setoption name UCI_AnalyseMode value %d", !unit && seconds >= ANALYSIS_SECONDS);
    if (unit) child_send("go wtime %d btime %d winc %d binc %d%s", left, left, increment, increment, choice);
    else child_send("go movetime %.0f%s", milliseconds, choice);
    return unit ? left : milliseconds;
}

static const char *prepare(Board board, int colour, int info) {
    const char *trouble;
    heard.best_move[0] = heard.report[0] = '\0';
    heard.result = UNKNOWN;
    if ((trouble = set_position(board, colour))) return trouble;
    child_send("setoption name Hash value %lu", settings[HASH].value);
    child_send("setoption name Threads value %lu", settings[THREADS].value);
    child_send("setoption name Book value %d", settings[BOOK].value != 0);
    child_send("setoption name BookVariety value %d", BOOK_VARIETY[settings[BOOK].value]);
    child_send("setoption name EndgamePieces value %lu",
               settings[USE_TABLES].value * min(settings[TABLE_PIECES].value, (DWORD)MOST_TABLE_PIECES));
    child_send("setoption name EndgameCache value %lu", settings[TABLE_CACHE].value);
    if (info & NEW_GAME) child_send("ucinewgame");
    if ((trouble = catch_up(START_MS))) return trouble;
    set_history(board, colour);
    return NULL;
}

static const char *await_move(double milliseconds, char *status, volatile int *play_now) {
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)milliseconds + ANSWER_MS;
    BOOL stopped = FALSE;
    awaits_move = TRUE;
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
    awaits_move = FALSE;
    return heard.best_move[0] ? NULL : child_trouble();
}

/* CheckerBoard will record a move although the search failed, so it gets the best so far, or at least a legal one. */
static void play_regardless(Board board, const Page *page, Move *move) {
    const char *pv = strstr(heard.report, " pv ");
    if (!pv || !read_move(board, pv + 4, move)) *move = page->moves[0];
    make_move(board, move);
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
    Page page = page_shown(board, colour);
    if ((trouble = prepare(board, colour, info)) ||
        (trouble = await_move(go(seconds, info, clock, &page), status, play_now))) {
        strcpy(status, trouble);
        if (page.size && !page.is_binding) play_regardless(board, &page, &found);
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

/* Of several captures with the same ends, it gives the first. The move list tells them apart. */
EXPORT int WINAPI islegal(Board board, int colour, int from, int to, Move *move) {
    BOOL legal = FALSE;
    EnterCriticalSection(&lock);
    for (int index = 0, total = find_legal_moves(board, colour); !legal && index < total; index++) {
        legal = gui_number(legal_moves[index].from) == from && gui_number(legal_moves[index].to) == to;
        if (legal) *move = legal_moves[index];
    }
    LeaveCriticalSection(&lock);
    return legal;
}

static BOOL has_pieces(Board board, int colour) {
    for (int square = 1; square <= 32; square++)
        if (*piece_on(board, square) & colour) return TRUE;
    return FALSE;
}

static BOOL list_moves(const char *fen, char *reply) {
    Board board;
    int colour, total;
    /* By this position CheckerBoard asks whether to use our lists at all. Its own game needs none. */
    if (!strcmp(fen, "B:W1:B") && (variant->is_native || !settings[LIST].value)) return FALSE;
    if (!read_fen(fen, board, &colour)) return FALSE;
    total = has_pieces(board, colour) ? find_legal_moves(board, colour) : 0;
    if (total < 0) write_unplayable_list(reply);
    else write_move_list(board, colour, legal_moves, total, reply);
    return TRUE;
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
    if ((rest = after(command, "get movelist "))) return list_moves(rest, reply);
    if (!strcmp(verb, "get") && !strcmp(name, "gametype")) return sprintf(reply, "%d", variant->game_type) > 0;
    if (!strcmp(verb, "get") && !strcmp(name, "protocolversion")) return sprintf(reply, "2") > 0;
    return (!strcmp(verb, "get") || !strcmp(verb, "set")) && get_or_set(verb, name, value, reply);
}

/* Settings reach the engine before its next search, so only a move list waits for it. */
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
