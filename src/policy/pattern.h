/* Patterns: `*`, `?` and `[…]` within a component, `**` for any number of components, `\` to escape. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

bool pattern_has_wildcard(const char *text, size_t length);
bool pattern_is_recursive(const char *component, size_t length);
/* What is wrong with this pattern, or NULL. */
const char *pattern_problem(const char *pattern);

/* One component against one name. Wildcards match a leading dot too. */
bool pattern_match_name(const char *component, size_t length, const char *name, size_t name_length);

enum pattern_relation {
    PATTERN_APART,
    PATTERN_COVERS,  /* The path matches, or lies beneath a match. */
    PATTERN_BENEATH, /* A match could lie beneath the path. */
};

/* Compares a pattern that has no `**` with a path, both relative to one directory. */
enum pattern_relation pattern_compare(const char *pattern, const char *path);

/* Removes backslashes, in place. */
void pattern_unescape(char *text);
/* Adds a pattern that matches exactly this path. */
void pattern_add_literal(struct text *out, const char *path);
