/* What a runner of the user's choice is started with. All of it lives in the policy's arena. */
#pragma once

#include "backend/backend.h"

struct runner_program {
    const char *path;
    string_list words; /* `runnerCommand`. */
    char **envp;       /* cordon's own, never the command's. */
};

/* locate.c. It takes nothing from a place that a command of this policy, or an earlier one, can write. */
int runner_locate(const struct settings *settings, const struct policy *policy, struct runner_program *out,
                  struct cordon_error *err);

/* arguments.c. Adds bubblewrap's options for the sandbox. Fails only when memory runs out. */
int runner_add_options(const struct sandbox *sandbox, string_list *out);

/* Where a mount must be, and which of the host's files it must show. */
struct landing {
    const char *path;
    bool shows_host, replaces_host; /* With the second, it must be another file system than the host has there. */
    bool is_read_only;
    uint64_t device, inode;
};

typedef LIST_OF(struct landing) landing_list;

/* landings.c. The second runs inside the sandbox, and gives the first that is amiss, counted from 1; or 0. */
int runner_note_landings(const struct plan *plan, landing_list *out, struct cordon_error *err);
size_t runner_find_stray(const landing_list *landings);
