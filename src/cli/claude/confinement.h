/* What is in force for a Claude Code session: the user's configuration, Claude Code's own guards, and approvals. */
#pragma once

#include "broker/agent.h"
#include "cli/claude/session.h"

struct confinement {
    const struct session *session;
    struct agent *agent;      /* For vetting and the log. It knows no approvals. */
    struct settings settings; /* Its `cwd` is the workspace. */
    struct policy *policy;    /* NULL until confinement_make_policy(). */
};

void confinement_close(struct confinement *confinement);
#define AUTO_CONFINEMENT __attribute__((cleanup(confinement_close)))

/* Fills in a zeroed one. */
int confinement_open(const struct session *session, struct confinement *out, struct cordon_error *err);
int confinement_make_policy(struct confinement *confinement, struct cordon_error *err);
