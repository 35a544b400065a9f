/*
 * What the hook and the prefix share about one conversation in one Claude Code process. It is kept in
 * $XDG_STATE_HOME/cordon/claude-1/PID-START-ID, where 1 is the format's version. Each fact is a symlink whose target
 * is its value: one call makes it whole, so calls that run in parallel need no lock.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct session {
    struct arena *arena;
    int pid; /* Claude Code's. */
    const char *id;
    const char *directory;
};

struct fact {
    const char *name, *value;
};

typedef LIST_OF(struct fact) fact_list;

/* Reads the environment that Claude Code gives its children, and makes nothing. */
int session_identify(struct arena *arena, struct session *out, struct cordon_error *err);
/* Records the workspace and clears ended sessions, the first time. Returns 1 then, and later 0. */
int session_begin(const struct session *session, const char *workspace, struct cordon_error *err);
int session_workspace(const struct session *session, const char **out, struct cordon_error *err);

/* The first value of a name stays. */
int session_add(const struct session *session, const char *name, const char *value, struct cordon_error *err);
int session_remove(const struct session *session, const char *name, struct cordon_error *err);
int session_rename(const struct session *session, const char *from, const char *to, struct cordon_error *err);
/* The facts whose names start with `prefix`. */
int session_list(const struct session *session, const char *prefix, fact_list *out, struct cordon_error *err);
