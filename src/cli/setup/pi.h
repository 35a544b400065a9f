/* The parts of cordon setup pi. */
#pragma once

#include "cli/setup/setup.h"

/* pi_survey.c: the sandboxes among what Pi would load. No two can be loaded together, since each registers `bash`. */
struct sandbox {
    bool is_cordon;
    const char *name; /* The entry in the settings, or the path of the folder, file or link. */
    const char *list; /* The key of the settings that has it, or NULL. */
    size_t index;
};
typedef LIST_OF(struct sandbox) sandboxes;

/* `base` is the agent directory or a project's .pi. The folder that set-up installs is left out. */
int pi_survey(struct setup *setup, const char *base, const json_t *settings, sandboxes *out);
/* NULL for a file that cannot be read, or is not JSON. */
json_t *pi_read_json(struct arena *arena, const char *directory, const char *name);
/* Fails if Pi would pass over the folder that set-up installs. */
int pi_check_discovery(struct setup *setup, const char *agent, const json_t *settings);

/* pi_folder.c: the extension, as this program holds it. */
#define PI_FOLDER "cordon"

bool pi_folder_is_ours(const char *path);
/* Fails if the folder could not be installed, or only by losing something of the user's. */
int pi_folder_check(struct setup *setup, const char *path);
int pi_folder_check_removable(struct setup *setup, const char *path);
int pi_folder_install(struct setup *setup, const char *path);
int pi_folder_remove(struct setup *setup, const char *path);
