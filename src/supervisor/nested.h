/*
 * A command may make a repository of its own, since `git init` must work, and the user's next `git status` can then
 * run what that repository's config names. This part only finds such configs, so that cordon can warn.
 */
#pragma once

#include "supervisor/place.h"

/* Whether a file of this name, or one in a directory of this name, can be part of what is looked for. */
bool nested_cares_for(const char *name);
/* For a place that is about to be written. */
void nested_notice(struct call *call, const struct place *place);

/* Adds to the findings. */
void nested_inspect(struct supervisor *supervisor);
