/* Errors with stable codes. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEE_DOCTOR "run `cordon doctor` to see what this host allows"

static const struct {
    const char *name;
    const char *remedy;
} codes[CORDON_E_COUNT] = {
    [CORDON_E_USAGE] = { "usage", "see `cordon --help`" },
    [CORDON_E_MEMORY] = { "out-of-memory", "free some memory" },
    [CORDON_E_PATH] = { "bad-path", "correct the path" },
    [CORDON_E_PATTERN] = { "bad-pattern", "correct the pattern" },
    [CORDON_E_CONFIG] = { "bad-config", "check the file's name and its permissions" },
    [CORDON_E_STATE] = { "state-failed",
                         "run this outside any sandbox, with a home or XDG_STATE_HOME that you can write" },
    [CORDON_E_WORKSPACE] = { "bad-workspace", "give --workspace an existing directory" },
    [CORDON_E_WORKSPACE_WIDE] = { "workspace-too-wide", "name a project directory with --workspace" },
    [CORDON_E_CWD] = { "bad-cwd", "change to a directory that exists and that you may enter" },
    [CORDON_E_CWD_NOT_ALLOWED] = { "cwd-not-allowed", "allow it with --read" },
    [CORDON_E_SYMLINK] = { "untrusted-symlink", "name the link's target instead" },
    [CORDON_E_UNENFORCEABLE] = { "rule-unenforceable", "drop the rule, or pass --best-effort" },
    [CORDON_E_LOST] = { "protection-lost", SEE_DOCTOR },
    [CORDON_E_UNSUPPORTED] = { "backend-unsupported", "use --backend auto" },
    [CORDON_E_NO_BACKEND] = { "no-backend", SEE_DOCTOR },
    [CORDON_E_OUTPUT] = { "output-failed", "check where standard output goes" },
    [CORDON_E_REPORT] = { "report-failed", "send the report somewhere that can be written" },
    [CORDON_E_SCRATCH] = { "scratch-failed", "set TMPDIR to a directory that can be written" },
    [CORDON_E_DESCRIPTORS] = { "descriptors-failed", "close the descriptor before starting cordon" },
    [CORDON_E_TERMINAL] = { "terminal-failed", "check /dev/ptmx, or use --ask-command" },
    [CORDON_E_SPAWN] = { "spawn-failed", "check the limits on processes and open files (`ulimit -a`)" },
    [CORDON_E_NAMESPACES] = { "namespaces-refused", "use --backend auto, or " SEE_DOCTOR },
    [CORDON_E_ID_MAP] = { "id-map-failed", "use --backend auto, or " SEE_DOCTOR },
    [CORDON_E_MOUNT] = { "mount-failed", "use --backend landlock, or " SEE_DOCTOR },
    [CORDON_E_PROC] = { "proc-failed", "pass --no-proc" },
    [CORDON_E_ROOT] = { "root-failed", "use --backend landlock, or " SEE_DOCTOR },
    [CORDON_E_NETWORK] = { "network-failed", "use --backend landlock, or " SEE_DOCTOR },
    [CORDON_E_PRIVILEGE] = { "privileges-failed", SEE_DOCTOR },
    [CORDON_E_LANDLOCK] = { "landlock-failed", SEE_DOCTOR },
    [CORDON_E_SECCOMP] = { "seccomp-failed", "cordon needs seccomp filters: " SEE_DOCTOR },
    [CORDON_E_LISTENER] = { "listener-failed", "pass --no-supervisor" },
    [CORDON_E_SUPERVISOR] = { "supervisor-died", "run the command again" },
    [CORDON_E_NOT_EXECUTABLE] = { "not-executable", "check the file's mode and its first line" },
    [CORDON_E_NOT_FOUND] = { "not-found", "check the name and PATH" },
    [CORDON_E_NO_CHECKOUT] = { "no-checkout", "see `cordon checkout list`" },
    [CORDON_E_CHECKOUT_EXISTS] = { "checkout-exists", "choose another name" },
    [CORDON_E_CHECKOUT_BUSY] = { "checkout-busy", "try again" },
    [CORDON_E_CHECKOUT_MOUNT] = { "checkout-not-mounted", SEE_DOCTOR },
    [CORDON_E_CHECKOUT_FORMAT] = { "checkout-too-new", "use a newer cordon" },
    [CORDON_E_WORKSPACE_MOVED] = { "workspace-moved", "put it back" },
    [CORDON_E_CHECKOUT] = { "checkout-failed", "check the free space and the permissions there, and try again" },
    [CORDON_E_LIMIT] = { "limit-failed", "drop the limit, or " SEE_DOCTOR },
    [CORDON_E_CACHES] = { "caches-failed", "pass --caches off, or run `cordon caches clean`" },
    [CORDON_E_GATEWAY] = { "gateway-failed", "use --backend landlock, or " SEE_DOCTOR },
    [CORDON_E_PORT] = { "port-unavailable", "choose another port, or stop the program that has it" },
    [CORDON_E_RUNNER] = { "runner-failed", "check \"runnerCommand\"" },
    [CORDON_E_PROBE] = { "probe-failed", "use another back end" },
    [CORDON_E_NO_SESSION] = { "no-session", "see `cordon session list`" },
    [CORDON_E_SESSION_EXISTS] = { "session-exists", "choose another name" },
    [CORDON_E_SESSION] = { "session-failed", "stop the session, and start it again" },
    [CORDON_E_GIT] = { "git-failed", "check that git works in the workspace" },
};

const char *error_code_name(enum cordon_code code)
{
    return code > 0 && code < CORDON_E_COUNT ? codes[code].name : "unknown";
}

enum cordon_code error_code_named(const char *name)
{
    for (enum cordon_code code = CORDON_E_USAGE; name && code < CORDON_E_COUNT; code++)
        if (strcmp(codes[code].name, name) == 0)
            return code;
    return 0;
}

void error_format(struct cordon_error *err, enum cordon_code code, int os_error, const char *format, ...)
{
    enum { END_BYTES = 400 };
    int saved = errno;
    char tail[256] = "";
    char *whole = NULL;
    va_list arguments;

    if (os_error == ENOMEM && (code == CORDON_E_PATH || code == CORDON_E_PATTERN))
        code = CORDON_E_MEMORY;
    if (os_error)
        snprintf(tail, sizeof tail, ": %s; %s", strerror(os_error), codes[code].remedy);
    va_start(arguments, format);
    int length = vasprintf(&whole, format, arguments);
    va_end(arguments);

    /* A long path loses its middle, so that the remedy at the end survives. */
    if (length < 0)
        snprintf(err->message, sizeof err->message, "there is no memory left to say more; %s", codes[code].remedy);
    else if ((size_t)length + strlen(tail) < sizeof err->message)
        stpcpy(stpcpy(err->message, whole), tail);
    else
        snprintf(err->message, sizeof err->message, "%.*s...%.*s%s", END_BYTES, whole, END_BYTES,
                 whole + length - END_BYTES, tail);
    if (length >= 0)
        free(whole);
    err->code = code;
    err->os_error = os_error;
    errno = saved;
}
