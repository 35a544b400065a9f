/* Codex's policy JSON, in both of its generations. */
#pragma once

#include <stdbool.h>

struct builder;
struct document;
struct reading;
struct settings;

struct codex_settings {
    bool is_in_force;
};

bool codex_is_policy(const struct document *document);
int codex_read(struct reading *reading, struct settings *settings);
/* What is read-only in each writable root. It comes after the user's rules and cordon's own guards. */
int codex_add_guards(struct builder *builder);
