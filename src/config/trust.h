/*
 * Which project files the user has trusted. A record in $XDG_STATE_HOME/cordon/trust-1/ is the file's path, a NUL, and
 * the file's bytes; the number is the format's version. Holding the bytes themselves needs no cryptographic hash.
 */
#pragma once

#include "config/document.h"

enum trust { TRUST_NONE, TRUST_OUTDATED, TRUST_CURRENT };

enum trust trust_of(const struct document *document);
int trust_record(const struct document *document, struct cordon_error *err);
/* Returns 1 if there was a record, 0 if not, or -1. */
int trust_revoke(const char *path, struct cordon_error *err);
