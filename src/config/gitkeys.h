/* What is known about git's configuration keys: which are harmless to change, and which name a program. */
#pragma once

#include "config/gitconfig.h"
#include "policy/policy.h"

/* The first key whose change from `before` to `after` is not known to be harmless, or NULL. */
const char *gitkeys_first_unsafe_change(const struct policy *policy, const gitconfig *before, const gitconfig *after);

/* The first key that makes git run a program or read a further config, or NULL. */
const char *gitkeys_first_program(const gitconfig *config);

/* The first key that names a remote that is not there, which git then takes for a path, or NULL. */
const char *gitkeys_first_orphan(const gitconfig *config);
