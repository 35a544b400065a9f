/* The narrowest change to a policy that would allow what it denied. */
#pragma once

#include <limits.h>

#include "base/text.h"
#include "policy/policy.h"

/*
 * Fills in the path to allow: the directory that holds `path`, or `path` alone where the directory is too wide or
 * stands under another rule. Returns false for a guard or a dominant rule, which no grant lifts.
 */
bool grant_for(const struct policy *policy, const char *path, const struct rule *rule, char out[PATH_MAX]);

/* Adds what the user can do about it, such as "allow with --write /home/a/.config". `grant` may be NULL. */
void grant_add_advice(struct text *out, enum level wanted, const struct rule *rule, const char *grant);
