/* Made-up policies, whose paths need not exist. */
#pragma once

#include "policy/policy.h"
#include "support/test.h"

/* Each takes a path, a level and then any other fields. A path is a directory unless A_FILE or ABSENT marks it. */
#define RULE(where, how, ...) ((struct rule){ .path = (where), .level = LEVEL_##how, __VA_ARGS__ })
#define USER(where, how, ...) RULE(where, how, .origin = ORIGIN_USER, __VA_ARGS__)
#define GUARD(where, ...) RULE(where, READ, .kind = RULE_GUARD, __VA_ARGS__)
#define SECRET(where, ...) RULE(where, HIDE, .kind = RULE_SECRET, __VA_ARGS__)
#define MATCHING(text) .pattern = (text), .from_pattern = true
#define A_FILE .type = FILE_REGULAR
#define ABSENT .missing = 1

/* A sealed policy with one home directory, /home/a. A rule without a source has its path for one. */
#define POLICY(root, ...)                                                                                              \
    policy_of(LEVEL_##root, (struct rule[]){ __VA_ARGS__ }, COUNT_OF(((struct rule[]){ __VA_ARGS__ })))
struct policy *policy_of(enum level root_level, const struct rule *rules, size_t count);

const char *level_at(const struct policy *policy, const char *path);

/* One of few enough paths that rules often meet. */
const char *random_path(void);
/* Up to a dozen of the user's rules for such paths. */
struct policy *random_policy(enum level root_level);
