/*
 * The supervisor serves the seccomp listener. As witness it records what the policy denies. As deputy it makes the
 * allowed calls that the kernel's rules cannot express. docs/architecture.md says why that is safe.
 */
#pragma once

#include "base/inherited.h"
#include "plan/plan.h"
#include "supervisor/denial.h"

enum { SUPERVISOR_MIN_FDS = 28 };

enum answer { ANSWER_DENY, ANSWER_ALLOW, ANSWER_DENY_ALL };

/* All of it must outlive the run. The callbacks come from the supervisor's threads, one of each kind at a time. */
struct supervisor_setup {
    const struct plan *plan;
    const inherited_list *inherited;
    opening_list *openings;
    int listener_fd; /* -1 for a run that needs only the gateway. */
    int network_fd;  /* -1 where the command has no network namespace. */
    int root_fd;     /* -1 where the command sees the host's mounts. */
    int roster_fd;   /* -1 outside a session. */
    bool asks_only_of_hosts;

    void *context;
    void (*record)(void *context, const struct denial *denial, bool granted);
    enum answer (*ask)(void *context, const struct denial *denial); /* NULL if nobody is asked. */
};

/* A file in a repository that the run left, through which git would run a program. */
struct risky_config {
    const char *path;
    const char *key; /* NULL for a hook, and for a config that has a second name. */
};

typedef LIST_OF(struct risky_config) risky_configs;

struct supervisor_findings {
    denial_list denials;
    bool more_denials; /* There were more than are kept. */
    risky_configs risky_configs;
};

struct supervisor;

/* Starts threads that last as long as the process. Every signal must be blocked. */
int supervisor_start(const struct supervisor_setup *setup, struct supervisor **out, struct cordon_error *err);

/* For a plan that opens the gateway before the command starts. */
int supervisor_open_gateway(struct supervisor *supervisor, struct cordon_error *err);
/* Waits for what the commands have sent to leave, as gateway_drain() does. */
void supervisor_drain(struct supervisor *supervisor, int64_t deadline_ms, int lifeline_fd);

/* For when no command is left. The supervisor does nothing more. */
const struct supervisor_findings *supervisor_finish(struct supervisor *supervisor);
/* Unless background jobs are left, which it serves from this call on. The findings are then no longer the caller's. */
void supervisor_resume(struct supervisor *supervisor);
