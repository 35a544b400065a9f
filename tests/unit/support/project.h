/* Policies made from real trees. Paths here are relative to the scratch directory, unless they are absolute. */
#pragma once

#include "config/config.h"
#include "support/scratch.h"

/* Makes home/, work/ and outside/, runs the script beside them, and moves to `cwd`. */
void enter_project(const char *cwd, const char *script);

/* Settings, as fields: MAKE_POLICY(.strict = true, RULES({ LEVEL_HIDE, .text = ".env" })). */
#define MAKE_POLICY(...) policy_from((struct settings){ __VA_ARGS__ })
#define DEFAULT_POLICY policy_from((struct settings){ 0 })
#define REFUSAL(...) refusal_of((struct settings){ __VA_ARGS__ })
#define RULES(...)                                                                                                     \
    .rules = { .items = (struct rule_setting[]){ __VA_ARGS__ },                                                        \
               .count = COUNT_OF(((struct rule_setting[]){ __VA_ARGS__ })) }

const struct policy *policy_from(struct settings settings);
/* The name of the error's code, or "accepted". */
const char *refusal_of(struct settings settings);

struct verdict verdict_on(const struct policy *policy, const char *path);

/* Checks each of the paths, which spaces separate. `expected` is a level's name, or "guard". */
#define assert_paths(policy, expected, paths) ck_assert_str_eq(paths_other_than(policy, expected, paths), "")
const char *paths_other_than(const struct policy *policy, const char *expected, const char *paths);
