#include "child.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { PATH_LENGTH = 2048, PIPE_BYTES = 1 << 20 }; /* So large a pipe never blocks a write, even to a hung engine. */

static HANDLE job, process, to_child, from_child;
static char unread[LINE_BYTES], line[LINE_BYTES], trouble[STATUS_BYTES];
static DWORD unread_size;

static void close_handle(HANDLE *handle) {
    if (*handle) CloseHandle(*handle);
    *handle = NULL;
}

BOOL child_is_running(void) { return process != NULL; }

const char *child_trouble(void) { return trouble; }

void child_end(const char *why) {
    snprintf(trouble, sizeof trouble, "Crownhead %s", why);
    if (process) TerminateProcess(process, 1);
    close_handle(&job);
    close_handle(&process);
    close_handle(&to_child);
    close_handle(&from_child);
    unread_size = 0;
}

static void find_command(const wchar_t *plugin, wchar_t *command) {
    wchar_t settings[PATH_LENGTH], program[PATH_LENGTH], arguments[PATH_LENGTH / 4];
    const wchar_t *name = wcsrchr(plugin, L'\\');
    int folder = name ? (int)(name - plugin) + 1 : 0;
    swprintf(settings, PATH_LENGTH, L"%.*lscrownhead.ini", folder, plugin);
    if (!GetPrivateProfileStringW(L"engine", L"program", L"", program, PATH_LENGTH / 2, settings))
        swprintf(program, PATH_LENGTH, L"%.*lscrownhead.exe", folder, plugin);
    GetPrivateProfileStringW(L"engine", L"arguments", L"uci", arguments, PATH_LENGTH / 4, settings);
    swprintf(command, PATH_LENGTH, L"\"%ls\" %ls", program, arguments);
}

static void report_failure(const wchar_t *command, DWORD error) {
    char shown[STATUS_BYTES / 2] = "", why[STATUS_BYTES];
    BOOL missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
    WideCharToMultiByte(CP_ACP, 0, command, -1, shown, sizeof shown - 1, NULL, NULL);
    snprintf(why, sizeof why, "%s (Windows error %lu): %s", missing ? "is missing" : "cannot start", error, shown);
    child_end(why);
}

BOOL child_start(const wchar_t *plugin) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    STARTUPINFOW streams = {.cb = sizeof streams, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION started;
    wchar_t command[PATH_LENGTH];
    DWORD error;
    BOOL running;

    find_command(plugin, command);
    running = CreatePipe(&streams.hStdInput, &to_child, &inherited, PIPE_BYTES) &&
              CreatePipe(&from_child, &streams.hStdOutput, &inherited, PIPE_BYTES) &&
              SetHandleInformation(to_child, HANDLE_FLAG_INHERIT, 0) &&
              SetHandleInformation(from_child, HANDLE_FLAG_INHERIT, 0);
    streams.hStdError = streams.hStdOutput;
    running = running && CreateProcessW(NULL, command, NULL, NULL, TRUE, CREATE_NO_WINDOW | CREATE_SUSPENDED, NULL, NULL,
                                        &streams, &started);
    error = GetLastError();
    close_handle(&streams.hStdInput);
    close_handle(&streams.hStdOutput);
    if (!running) {
        report_failure(command, error);
        return FALSE;
    }
    /* The job ends the engine with CheckerBoard, however that ends. */
    job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process = started.hProcess);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return TRUE;
}

void child_send(const char *format, ...) {
    char text[LINE_BYTES];
    DWORD written;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text - 1, format, arguments);
    va_end(arguments);
    strcat(text, "\n");
    if (process) WriteFile(to_child, text, (DWORD)strlen(text), &written, NULL); /* The next read reports a failure. */
}

static void report_death(void) {
    char why[STATUS_BYTES];
    DWORD status = 0;
    WaitForSingleObject(process, 500);
    GetExitCodeProcess(process, &status);
    snprintf(why, sizeof why, "died with status %lu. It starts again at the next move.", status);
    child_end(why);
}

const char *child_read_line(void) {
    char *end;
    DWORD waiting, size;
    while (process && !(end = memchr(unread, '\n', unread_size))) {
        if (unread_size == sizeof unread) unread_size = 0; /* No line that we want is so long. */
        if (!PeekNamedPipe(from_child, NULL, 0, NULL, &waiting, NULL)) {
            report_death();
        } else if (!waiting) {
            return NULL;
        } else if (ReadFile(from_child, unread + unread_size, min(waiting, sizeof unread - unread_size), &size, NULL)) {
            unread_size += size;
        }
    }
    if (!process) return NULL;
    size = (DWORD)(end - unread);
    memcpy(line, unread, size);
    line[size - (size && end[-1] == '\r')] = '\0';
    memmove(unread, end + 1, unread_size -= size + 1);
    return line;
}
