/* How a command ended. */
#pragma once

#include <stdbool.h>

#include "base/exit_status.h"

/* From the SIGTERM of a time-out or an abort to the SIGKILL. */
enum { GRACE_MS = 1000 };

struct outcome {
    int code;          /* As a shell would give it. */
    int signal;        /* The one that ended the command, or 0. */
    int exec_error;    /* The errno of an exec that failed, or 0. */
    const char *limit; /* The one that ended it, or NULL. */
    bool timed_out, aborted;
    bool lingers;     /* It has left jobs running in its session. */
    bool interrupted; /* The command died of a SIGINT that cordon got too. */
};
