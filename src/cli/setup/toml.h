/* Finds the statements of a TOML file, so that some can be changed and the rest left as they are. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/error.h"

struct statement {
    const char *key; /* In full and without quotes, as in "mcp_servers.cordon.args". A dot in a name becomes "\n". */
    bool is_header;
    size_t start, end; /* Whole lines, with the last line break. */
    size_t value, value_end;
};
typedef LIST_OF(struct statement) statements;

/* It checks the form of keys and values, not what they mean. */
int toml_scan(struct arena *arena, const char *path, const char *text, size_t length, statements *out,
              struct cordon_error *err);
