/* A growing string, and the escapes that keep untrusted text plain text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* Running out of memory is remembered, and text_write() reports it. */
struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_free(struct text *text);
#define AUTO_TEXT __attribute__((cleanup(text_free)))

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* For a terminal: controls, invisible or reordering characters and bytes that are not UTF-8 become \xNN. */
void text_add_visible(struct text *text, const char *string);
/* One word for bash or zsh, which is also safe on a terminal. */
void text_add_shell_word(struct text *text, const char *string);
/* A JSON string. A byte that is not UTF-8 becomes the four characters \xNN. */
void text_add_json(struct text *text, const char *string);
/* `,"key":"value"`, and `,"keyHex":"…"` with the exact bytes if they are not UTF-8. Nothing for a NULL value. */
void text_add_json_field(struct text *text, const char *key, const char *value);

/* Writes all of it. Returns 0, or -1 with errno. */
int text_write(const struct text *text, int fd);

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *string, const char *prefix);
