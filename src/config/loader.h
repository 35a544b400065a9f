/* What load.c shares with the part that knows where Pi's sandboxes keep their files. */
#pragma once

#include "config/document.h"
#include "config/load.h"

struct loader {
    struct arena *arena;
    struct settings settings;
    const char *workspace;
    bool opens_network; /* Pi's default, which a "sandbox" block in any layer takes away. */
    struct cordon_error *err;
};

enum standing {
    NAMED_BY_OPTION,
    TRUSTED,
    TRUSTED_BY_HARNESS, /* A project's file: it may allow more, but no answer is saved in it. */
    OF_PROJECT,
};

/* A file that is absent is passed over, and guarded. Pi's settings are known by their place, not their keys. */
int loader_add_file(struct loader *loader, const char *typed, enum standing standing, bool is_pis_settings);
/* Trusted JSON that is in no file. */
int loader_add_text(struct loader *loader, const char *name, const char *json);

/* pi.c */
int pi_load(struct loader *loader, const struct pi_config *pi);
