/* What a confined command could have changed, for programs that cordon runs unconfined. */
#pragma once

#include "policy/policy.h"

/* Whether a command of this policy, or an earlier one, can decide what an absolute path leads to. */
bool exposure_of_path(const struct policy *policy, const char *path);

/*
 * Any variable may be a search path, so this gives "NAME=VALUE" without such paths; or "" if nothing is left, or NULL
 * if memory runs out. The program must start in "/", where a relative path is harmless.
 */
const char *exposure_filter_variable(const struct policy *policy, const char *entry);
