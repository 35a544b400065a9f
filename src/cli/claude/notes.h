/* The lines that start with "[sandbox:", which tell the model what was denied and its next step. */
#pragma once

#include "cli/claude/confinement.h"

/* Adds a line that is safe on a terminal. */
void notes_add(struct text *out, const char *format, ...) PRINTF_LIKE(2);
void notes_add_error(struct text *out, const struct cordon_error *err);
/* The next step alone, for a host that is not allowed. */
void notes_add_host_step(struct text *out, const struct confinement *confinement, const struct target *host);
void notes_add_denials(struct text *out, const struct confinement *confinement, const denial_list *denials);

/* Claude Code cuts the end off long output. The hook then repeats the notes with the next call. */
int notes_postpone(const struct session *session, const struct text *notes, struct cordon_error *err);
int notes_take_postponed(const struct session *session, struct text *out, struct cordon_error *err);
