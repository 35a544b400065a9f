/* Layers configuration files beneath the options. Results live in the arena. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "config/settings.h"

#define PROJECT_FILE ".cordon.json"
#define GLOBAL_FILE "config.json"

/* What a harness adds. Its files come after the global one; one that is absent is passed over, and guarded. */
struct extra_config {
    LIST_OF(struct config_file) files; /* `format` is not used. Without `is_trusted`, `cordon trust` decides. */
    const json_t *object;              /* Trusted, and after every file. May be NULL. */
};

/* `settings` holds the options, and then the result. `extra` may be NULL. */
int config_load(struct arena *arena, const struct extra_config *extra, struct settings *settings,
                struct cordon_error *err);

/* The workspace's canonical path. The policy judges it later. */
int config_find_workspace(struct arena *arena, const struct settings *options, const char **out,
                          struct cordon_error *err);
/* The project files that exist: those of the enclosing repositories, outermost first, and then the workspace's. */
int config_find_project_files(struct arena *arena, const char *workspace, string_list *out, struct cordon_error *err);
/* The path by which a file is trusted: its directory is canonical, and it may itself be a symlink. */
int config_locate(struct arena *arena, const char *base, const char *typed, const char **out, struct cordon_error *err);

/* Checks the file and records it as trusted. `keys` gets those that took trust. */
int config_trust(struct arena *arena, const char *path, string_list *keys, struct cordon_error *err);
