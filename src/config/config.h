/* Settings and the file system as it is now, turned into a policy and an environment. Results live in the arena. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

/* `terminal` is the path of a terminal that the command must not reach, or NULL. */
int config_make_policy(struct arena *arena, const struct settings *settings, const char *terminal, struct policy **out,
                       struct cordon_error *err);
/* The same, and it makes the workspace's caches, without which the policy cannot be applied. */
int config_make_policy_to_run(struct arena *arena, const struct settings *settings, const char *terminal,
                              struct policy **out, struct cordon_error *err);

int config_make_environment(const struct settings *settings, const struct policy *policy, char *const *inherited,
                            bool in_english, char ***out, struct cordon_error *err);

/* Adds the variables that say where cordon's files, and what it hides and guards, are. Fails only without memory. */
int config_list_place_variables(struct arena *arena, string_list *out);

/* Resolves a path that the user typed: `~` is the home directory, and a relative path starts at `cwd`. */
int config_resolve(const struct policy *policy, const char *text, const char **out, struct cordon_error *err);

/* Opens the --report file. It refuses to follow a symlink that an earlier command could have planted. */
int config_open_report(struct arena *arena, const struct settings *settings, int *out_fd, struct cordon_error *err);
