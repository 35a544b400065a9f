/* What the readers of Codex's two generations share. Both give a list of entries, which lives in the arena. */
#pragma once

#include "base/resolve.h"
#include "config/keys.h"

enum codex_place { PLACE_PATH, PLACE_PATTERN, PLACE_TMPDIR, PLACE_SYSTEM };

struct codex_entry {
    enum level level;
    enum codex_place place;
    const char *text;      /* If it is relative, it starts at the policy's directory. */
    struct resolved where; /* Filled in later. The path stays NULL for what is no single file. */
};

struct codex_parser {
    struct reading *reading;
    const char *object; /* The one being read, as errors name it. */
    LIST_OF(struct codex_entry) entries;
    bool network;
};

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* fields.c. Each function checks its value, and words the error. */
int codex_refuse(const struct codex_parser *parser, const char *key, const char *wanted);
int codex_check_keys(const struct codex_parser *parser, json_t *object, const char *const *known);
/* Returns the index of the key's value among the names, or -1. */
int codex_choose(const struct codex_parser *parser, const json_t *object, const char *key, const char *const *names);
/* Leaves `*out` alone if the key is absent. */
int codex_read_flag(const struct codex_parser *parser, const json_t *object, const char *key, bool *out);
int codex_read_network(struct codex_parser *parser, const json_t *object, const char *key);
int codex_add_entry(struct codex_parser *parser, enum level level, enum codex_place place, const char *text);
int codex_add_absolute(struct codex_parser *parser, enum level level, const char *key, const json_t *path);

/* guards.c */
bool codex_is_guarded_name(const char *name);

/* profile.c and sandbox_policy.c. `type` is the value of that key, and one of the generation's own. */
int codex_read_profile(struct codex_parser *parser, json_t *root, const char *type);
int codex_read_sandbox_policy(struct codex_parser *parser, json_t *root, const char *type);
