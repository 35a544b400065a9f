/* Reads the files that tie a git repository together. All of them are an attacker's input. */
#pragma once

#include "base/resolve.h"
#include "config/gitconfig.h"

struct repository {
    const char *root;    /* The work tree. */
    const char *git_dir; /* Canonical; NULL if `.git` leads to no directory. */
    const char *target;  /* Where it leads, even if that is absent or out of sight; or NULL. */
    bool is_gitfile;
};

/* Whether `directory` has a `.git` entry of any kind. */
bool repository_at(struct arena *arena, const char *directory, struct repository *out);

/* Resolves the path that `directory`/`file` holds after `prefix`, relative to `directory`. */
bool repository_read_pointer(struct arena *arena, const char *directory, const char *file, const char *prefix,
                             struct resolved *out);

int repository_load_config(struct arena *arena, const char *directory, const char *name, gitconfig *out);
/* Resolves core.worktree. The result need not exist. */
bool repository_work_tree(struct arena *arena, const char *git_dir, const gitconfig *config, struct resolved *out);

bool repository_has(const char *directory, const char *name, enum file_type type);
/* True also where it cannot be looked for, as in a locked directory. */
bool repository_may_have(const char *directory, const char *name);

/* Whether the nearest repository's index may list `path` or something beneath it. In doubt it says yes. */
bool repository_may_track(struct arena *arena, const char *path);
