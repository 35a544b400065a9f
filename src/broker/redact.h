/* Takes a few obvious kinds of secret out of text that is about to leave the machine or be stored. */
#pragma once

#include "base/text.h"

#define REDACTED "[redacted]"

/* It never removes shell syntax or whitespace, so the shape of a command stays in view. */
void redact(struct text *out, const char *text);
/* The same, cut to at most `limit` bytes at a character's edge, keeping the start or the end. */
void redact_head(struct text *out, const char *text, size_t limit);
void redact_tail(struct text *out, const char *text, size_t limit);
