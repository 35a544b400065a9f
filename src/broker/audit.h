/*
 * The log of decisions: JSON Lines in $XDG_STATE_HOME/cordon/audit-1.jsonl, where the number is the format's version.
 * A full file becomes audit-1.old.jsonl, which keeps of its earlier lines the latest that are no refusals.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { AUDIT_MAX_BYTES = 1 << 20 };

struct audit_entry {
    const char *workspace;
    const char *kind;      /* "escalation", "grant", "request", "mode" or "trust". */
    const char *requested; /* A mode or an access. May be NULL, as may `justification`. */
    const char *subject;   /* A command or a path. */
    const char *justification;
    const char *decision;
    const char *by;
};

/* Commands can read the log, so it gets no reviewer's reason, and secrets are redacted. */
int audit_append(const struct audit_entry *entry, struct cordon_error *err);
/* Every line that is kept, oldest first. */
int audit_read(struct text *out, struct cordon_error *err);
