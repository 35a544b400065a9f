/* A growing string, and the escapes that keep untrusted text plain text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

/* Running out of memory is remembered, and text_write() reports it. */
struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_free(struct text *text);
#define AUTO_TEXT __attribute__((cleanup(text_free)))

/* Makes it longer, and returns the part to fill in, or NULL. */
char *text_extend(struct text *text, size_t length);
void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
/* Adds a string that is not empty, starting a new line for it if need be. */
void text_add_line(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_character(struct text *text, uint32_t point);
/* Bytes that are not UTF-8 become U+FFFD. */
void text_add_utf8(struct text *text, const char *bytes, size_t length);
/* As another program would read it: byte for byte, but for the mark of a drive. */
void text_add_path(struct text *text, const char *path);
void text_drop_front(struct text *text, size_t length);
/* Never NULL. */
const char *text_string(const struct text *text);
/* The same, with a space in place of each NUL so that none ends it early. */
const char *text_whole_string(struct text *text);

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

/* The length of the well-formed UTF-8 character at `string`, or 0. */
size_t text_decode(const char *string, uint32_t *out);
/* The offset, moved back to the start of the character that it is in. */
size_t text_boundary(const char *bytes, size_t offset);

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *string, const char *prefix);
