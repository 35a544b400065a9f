/*
 * A path of the caller's, resolved once to descriptors in the caller's view. The policy is asked about where those
 * descriptors are, and the deputy acts through them and follows no symlink, so nothing can be swapped in between.
 */
#pragma once

#include <sys/stat.h>

#include "supervisor/call.h"

struct place {
    int parent;              /* The directory that holds `name`, or -1 if the file is known only as `object`. */
    int object;              /* The file itself, or -1 until place_open_object(). */
    char name[NAME_MAX + 2]; /* With a trailing slash if the caller gave one. */
    bool has_slash;
    bool exists;
    struct stat status; /* If it exists. */

    /* Where it is, canonically. Empty for what has no path, such as a pipe. After an error, only a guess. */
    char path[PATH_MAX];
    int error;
    bool through_fd; /* Named by one of the caller's descriptors. */
    bool is_deleted;
    bool is_too_deep; /* `path` is an ancestor's. */
    bool on_host;
};

#define PLACE_UNSET                                                                                                    \
    {                                                                                                                  \
        .parent = -1, .object = -1                                                                                     \
    }
void place_release(struct place *place);
#define AUTO_PLACE __attribute__((cleanup(place_release)))

enum place_flags {
    PLACE_FOLLOW = 1 << 0,   /* A symlink at the end. */
    PLACE_ENTRY = 1 << 1,    /* The call is about the name, so not even a trailing slash follows a symlink. */
    PLACE_EMPTY_OK = 1 << 2, /* An empty path means the descriptor. */
    PLACE_IN_ROOT = 1 << 3,  /* The descriptor stands for "/". */
};

/* For a call that takes AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
static inline unsigned place_flags_for(int at_flags)
{
    return (at_flags & AT_SYMLINK_NOFOLLOW ? 0 : PLACE_FOLLOW) | (at_flags & AT_EMPTY_PATH ? PLACE_EMPTY_OK : 0);
}

/* These return 0, or the errno that they also leave in `error`. A last component that is absent is no error. */
int place_of_argument(struct call *call, struct path_arguments arguments, unsigned flags, struct place *out);
int place_of_text(struct call *call, int dir_fd, const char *text, unsigned flags, struct place *out);
int place_of_fd(struct call *call, int fd, struct place *out);

/* Finds the same path among the host's mounts, following no symlink. */
int place_move_to_host(struct call *call, struct place *place);
/* Makes `object` valid, and `status` that of the object. */
int place_open_object(struct place *place);

/* A path that leads the deputy to `fd`, even to a symlink, and no further. */
const char *place_link_to(char buffer[64], int fd);
/* The canonical path of the deputy's own descriptor. */
int place_path_of(const struct supervisor *supervisor, int fd, char out[PATH_MAX]);
bool place_is_on_procfs(int fd);
