/* Layers configuration files beneath the options. Results live in the arena. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "config/locate.h"

/* Asks for the files of Pi's sandboxes, which come after the global one. */
struct pi_config {
    bool is_wanted;
    bool trusts_project;
    bool is_child;
};

/* What a harness adds. Its files come after the global one; one that is absent is passed over, and guarded. */
struct extra_config {
    LIST_OF(struct config_file) files; /* `format` is not used. Without `is_trusted`, `cordon trust` decides. */
    const json_t *object;              /* Trusted, and after every file. May be NULL. */
    string_list guarded;               /* Absolute paths. */
    struct pi_config pi;
};

/* `settings` holds the options, and then the result. `extra` may be NULL. */
int config_load(struct arena *arena, const struct extra_config *extra, struct settings *settings,
                struct cordon_error *err);

/* Checks the file and records it as trusted. `keys` gets those that took trust. */
int config_trust(struct arena *arena, const char *path, string_list *keys, struct cordon_error *err);
