/*
 * Claude Code ends each command with `&& pwd -P >| FILE`, and starts the next one in the directory that FILE names.
 * The sandbox may forbid that write, so the command answers on a pipe and cordon writes the file.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct cwd_relay {
    const char *file;    /* NULL if the string has no such end. */
    const char *command; /* The string to run. */
    int pipe;
};

int cwd_relay_open(struct arena *arena, const char *string, struct cwd_relay *out, struct cordon_error *err);
/* In the child that starts the command, which has closed its parent's descriptors. */
int cwd_relay_connect(const struct cwd_relay *relay, struct cordon_error *err);
/* Writes the file, once the command has ended. */
int cwd_relay_close(struct cwd_relay *relay, struct cordon_error *err);
