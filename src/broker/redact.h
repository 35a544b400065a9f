/* Takes a few obvious kinds of secret out of text that is about to leave the machine or be stored. */
#pragma once

#include "base/text.h"

#define REDACTED "[redacted]"

/* It never removes shell syntax or whitespace, so the shape of a command or a path stays in view. */
void redact_command(struct text *out, const char *text);
/* For text that nobody runs. It is then cut to `limit` bytes at a character's edge, keeping the start or the end. */
void redact_head(struct text *out, const char *text, size_t limit);
void redact_tail(struct text *out, const char *text, size_t limit);
