/* Where Claude Code keeps its own files. Each path is canonical, or NULL if there is none. */
#pragma once

#include "cli/claude/session.h"

const char *directory_of_config(struct arena *arena);
/* The temporary directory that it uses, and its own directory in that, which holds commands' output. */
const char *directory_of_temporaries(struct arena *arena);
const char *directory_of_user(struct arena *arena);
/* The session's part of the last. */
const char *directory_of_session(const struct session *session);
