/* Stands in for a running command: passes signals on, stops when it stops, and learns how it ended. */
#pragma once

#include "process/launch.h"

struct watch_hooks {
    void *context;
    /* Called once, when the listener first has something to say. A failure ends the run. */
    int (*supervise)(void *context, struct cordon_error *err);
    /* Returns true if the signal is dealt with. May be NULL, as may the next. */
    bool (*intercept)(void *context, int signal_number);
    /* Called before cordon stops itself, and again when it is continued. */
    void (*suspend)(void *context, bool stopping);
};

struct outcome {
    int code;          /* As a shell would give it. */
    int signal;        /* The one that ended the command, or 0. */
    int exec_error;    /* The errno of an exec that failed, or 0. */
    const char *limit; /* The one that ended it, or NULL. */
    bool timed_out, aborted;
    bool interrupted; /* The command died of a SIGINT that cordon got too. */
};

/* Fails if the run cannot be seen through. When it returns, no descendant is left. */
int watch_run(struct launch *launch, const struct watch_hooks *hooks, struct outcome *out, struct cordon_error *err);

/* Ends this process by SIGINT, so that a shell stops its loop. */
void watch_die_of_interrupt(void);
