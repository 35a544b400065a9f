/*
 * The keeper is the process between cordon and the command: init under namespaces, a subreaper otherwise. It starts
 * the command, enforces the time-out, and ends every descendant when the command ends or cordon goes away. In a
 * session it stays for those that the command leaves running.
 */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "backend/backend.h"
#include "process/limits/limiter.h"
#include "process/program.h"

enum { LIFELINE_SESSION, LIFELINE_CALLER, LIFELINE_PARENT, LIFELINE_WAITER, LIFELINE_COUNT };

struct keeper_orders {
    const struct backend *backend;
    struct sandbox *sandbox;
    const struct program *program; /* NULL to confine a process that exits at once. */
    const struct limiter *limiter;
    int channel;
    int64_t timeout_ms;
    /* The command is ended once one of these, if not -1, can be read. The first few end its background jobs too. */
    int lifelines[LIFELINE_COUNT];
    int lasting_lifelines;
    bool may_linger;
    bool has_own_group; /* It leaves the caller's process group. */
    bool wait_before_start, wait_before_exec;
    int terminal_fd; /* If not -1, it becomes the controlling terminal of the command's own session. */

    /* What the command would have had from the caller. */
    sigset_t signal_mask;
    struct sigaction on_child;

    int report_fd; /* If not -1, `last_words` go there when cordon has gone. */
    const char *last_words;
    const char *scratch; /* A tree to remove at the end, or NULL. */
};

/* Runs in a fork with every signal blocked, and makes only system calls. */
_Noreturn void keeper_main(const struct keeper_orders *orders);
