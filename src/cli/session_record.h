/* A named session's file in the user's state. It is locked for as long as anything of the session is left. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

struct session_record {
    struct session_address address;
    int64_t started_s, idle_ms;
    const char *cwd, *workspace;
    char **arguments; /* Those of `session start`. */
};

/* Gives the file, empty and locked. */
int session_record_create(struct arena *arena, const char *name, struct cordon_error *err);
int session_record_write(int fd, const struct session_record *record, struct cordon_error *err);
/* That of a session that has ended is removed, and is not found. */
int session_record_read(struct arena *arena, const char *name, struct session_record *out, struct cordon_error *err);
/* Waits until the session has ended, and removes its file. Returns false if it has not in time. */
bool session_record_retire(struct arena *arena, const char *name, int patience_ms);
int session_record_names(struct arena *arena, string_list *out, struct cordon_error *err);
