/* Finds configuration files. Results live in the arena. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

#define PROJECT_FILE ".cordon.json"
#define GLOBAL_FILE "config.json"

/* What a directory of the user's own locks away counts as there, since a command could have locked it. Sets errno. */
bool config_file_exists(const char *path);

/* The workspace's canonical path. The policy judges it later. */
int config_find_workspace(struct arena *arena, const struct settings *options, const char **out,
                          struct cordon_error *err);
/* The project files that exist: those of the enclosing repositories, outermost first, and then the workspace's. */
int config_find_project_files(struct arena *arena, const char *workspace, string_list *out, struct cordon_error *err);
/* The path by which a file is trusted: its directory is canonical, and it may itself be a symlink. */
int config_locate(struct arena *arena, const char *base, const char *typed, const char **out, struct cordon_error *err);
