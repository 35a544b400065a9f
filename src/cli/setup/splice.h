/* Edits to the text of a parsed document, which leave every other byte alone. Deleting an item undoes adding it. */
#pragma once

#include "config/document.h"

/* Offsets of a list's element or an object's member. `start` is at the key, if there is one. */
struct item {
    size_t start, value, end;
};

/* A place is keys and indexes with dots between them, as in "hooks.PreToolUse.0". "" is the whole document. */
bool splice_find(const struct document *document, const char *place, struct item *out);
bool splice_is_empty(const struct document *document, struct item container);

/* Each writes the whole new text to `out`. `key` is NULL for a list. */
void splice_add(const struct document *document, struct item container, const char *key, const json_t *value,
                struct text *out);
void splice_delete(const struct document *document, struct item item, struct text *out);
void splice_replace(const struct document *document, size_t from, size_t to, const char *text, struct text *out);
