/* Turns a spelling into the canonical path of a file that need not exist. */
#pragma once

#include "base/arena.h"
#include "base/dir.h"

struct link {
    const char *path; /* Where the symlink itself is, canonically. */
    const char *target;
};

struct resolved {
    const char *path;
    enum file_type type;
    size_t missing;             /* How many components at the end do not exist. */
    size_t locked_length;       /* If not 0, so much of `path` is a directory that may not be searched. */
    bool name_is_too_long;      /* The failure was one component's length, not the whole path's. */
    LIST_OF(struct link) links; /* Every symlink that was followed. */
};

static inline bool resolved_may_exist(const struct resolved *where)
{
    return where->type != FILE_ABSENT || where->locked_length;
}

/*
 * A relative `text` starts at `base`, an existing canonical directory. What the caller may not look at counts as
 * absent. Returns -1 with errno; `out->links` is valid even then.
 */
int resolve_path(struct arena *arena, const char *base, const char *text, struct resolved *out);

/* Directories that are taken to be still there, for many paths in one moment. */
struct known_directories {
    size_t count;
    struct {
        const char *path;
        size_t length;
    } items[32];
};

int resolve_path_among(struct arena *arena, struct known_directories *known, const char *base, const char *text,
                       struct resolved *out);
