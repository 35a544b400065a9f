/* Package and build caches. */
#pragma once

#include "config/settings.h"

struct builder;

/* Before the user's rules, so that none of those follows a link which was planted in a shared cache. */
int caches_note_plantable(struct builder *builder);
/* After every other rule. */
int caches_add(struct builder *builder);

/*
 * Adds "K=V" to `out` for each tool that is sent to the policy's own caches, and links in what the tools may read of
 * the host's. `env` is what the command would have had. Fails only when memory runs out.
 */
int caches_direct_tools(const struct policy *policy, const string_list *env, string_list *out);
