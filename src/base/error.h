/* Errors with stable codes. Functions return 0, or -1 with the error filled in. */
#pragma once

#include <errno.h>

#include "base/macros.h"

/* The names of these codes are a public interface; cordon(1) lists them. */
enum cordon_code {
    CORDON_E_USAGE = 1,
    CORDON_E_MEMORY,
    CORDON_E_PATH,
    CORDON_E_PATTERN,
    CORDON_E_CONFIG,
    CORDON_E_STATE,
    CORDON_E_WORKSPACE,
    CORDON_E_WORKSPACE_WIDE,
    CORDON_E_CWD,
    CORDON_E_CWD_NOT_ALLOWED,
    CORDON_E_SYMLINK,
    CORDON_E_UNENFORCEABLE,
    CORDON_E_LOST,
    CORDON_E_UNSUPPORTED,
    CORDON_E_NO_BACKEND,
    CORDON_E_OUTPUT,
    CORDON_E_REPORT,
    CORDON_E_SCRATCH,
    CORDON_E_DESCRIPTORS,
    CORDON_E_TERMINAL,
    CORDON_E_SPAWN,
    CORDON_E_NAMESPACES,
    CORDON_E_ID_MAP,
    CORDON_E_MOUNT,
    CORDON_E_PROC,
    CORDON_E_ROOT,
    CORDON_E_NETWORK,
    CORDON_E_PRIVILEGE,
    CORDON_E_LANDLOCK,
    CORDON_E_SECCOMP,
    CORDON_E_LISTENER,
    CORDON_E_SUPERVISOR,
    CORDON_E_NOT_EXECUTABLE,
    CORDON_E_NOT_FOUND,
    CORDON_E_NO_CHECKOUT,
    CORDON_E_CHECKOUT_EXISTS,
    CORDON_E_CHECKOUT_BUSY,
    CORDON_E_CHECKOUT_MOUNT,
    CORDON_E_CHECKOUT_FORMAT,
    CORDON_E_WORKSPACE_MOVED,
    CORDON_E_CHECKOUT,
    CORDON_E_GIT,
    CORDON_E_LIMIT,
    CORDON_E_CACHES,
    CORDON_E_NO_SESSION,
    CORDON_E_SESSION_EXISTS,
    CORDON_E_SESSION,
    CORDON_E_GATEWAY,
    CORDON_E_PORT,
    CORDON_E_RUNNER,
    CORDON_E_PROBE,
    CORDON_E_COUNT
};

struct cordon_error {
    enum cordon_code code;
    int os_error;
    char message[2048]; /* "what happened; what to do". It holds raw paths: escape it on output. */
};

const char *error_code_name(enum cordon_code code);
enum cordon_code error_code_named(const char *name); /* 0 for an unknown one. */

void error_format(struct cordon_error *err, enum cordon_code code, int os_error, const char *format, ...)
    PRINTF_LIKE(4);

/* These are macros so that compilers and analysers see the -1. */

/* The format gives the whole message. */
#define error_set(err, code, ...) (error_format(err, code, 0, __VA_ARGS__), -1)
/* The format says what failed; errno's text and the code's usual remedy follow it. */
#define error_from_errno(err, code, ...) (error_format(err, code, errno ? errno : EIO, __VA_ARGS__), -1)
#define error_no_memory(err) error_set(err, CORDON_E_MEMORY, "out of memory; free some, or use fewer rules")
