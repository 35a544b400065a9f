/* Stands in for a running command: passes signals on, stops when it stops, and learns how it ended. */
#pragma once

#include <sys/signalfd.h>

#include "process/linux/launch.h"
#include "process/outcome.h"

struct watch_hooks {
    void *context;
    /* Called once, when the listener first has something to say. A failure ends the run. */
    int (*supervise)(void *context, struct cordon_error *err);
    /* Returns true if the signal is dealt with. May be NULL, as may the rest. */
    bool (*intercept)(void *context, int signal_number);
    /* Called before cordon stops itself, and again when it is continued. */
    void (*suspend)(void *context, bool stopping);
    /* Called in place of that, where another process stands in for the command; with 0 when it runs again. */
    void (*stopped)(void *context, int signal_number);
    void (*tick)(void *context); /* Each second. */
};

/* Fails if the run cannot be seen through. When it returns, no descendant is left, unless it lingers. */
int watch_run(struct launch *launch, const struct watch_hooks *hooks, struct outcome *out, struct cordon_error *err);

/*
 * Stays until the jobs of a command that lingers have ended. What they write to `terminal_fd`, if not -1, is dropped
 * once the waiter has gone, which shows the command's last output until then.
 */
void watch_jobs(struct launch *launch, const struct watch_hooks *hooks, int terminal_fd);

/* For any process that stands in for a command. Its signals are blocked. */
void watch_let_go_of_streams(const inherited_list *inherited);
bool watch_is_own_signal(const struct signalfd_siginfo *info);
/* Stops this process with the signal, until it is continued or the channel has something to read. */
void watch_stop_until_message(int channel, int signal_number);
/* If a Ctrl-C that this process relayed or received has ended the command, it dies too, so that a shell stops its loop.
 */
void watch_pass_on_interrupt(bool was_relayed, bool was_received);
