/* A file among the user's own, which set-up reads, and later replaces in one step. */
#pragma once

#include <sys/types.h>

#include "cli/setup/setup.h"

struct user_file {
    struct setup *setup;
    const char *path;
    const char *target; /* Where the path leads: a dotfile manager's symlink stays one. */
    bool exists;
    const char *bytes; /* Empty if it does not exist. */
    size_t length;
};

int user_file_read(struct setup *setup, const char *path, struct user_file *out);
bool user_file_holds(const struct user_file *file, const struct text *content);
int user_file_check_writable(const struct user_file *file);

/* These print what they do, and fail if another program has written the file since it was read. */
int user_file_write(const struct user_file *file, const struct text *content, mode_t new_mode);
int user_file_delete(const struct user_file *file);
