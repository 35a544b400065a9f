/* Reading and removing directories. On Linux nothing is allocated, so they work between fork and exec too. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum file_type { FILE_ABSENT, FILE_REGULAR, FILE_DIRECTORY, FILE_SYMLINK, FILE_SPECIAL };

enum file_type file_type_of(mode_t mode);
bool dir_mode_locks_out(mode_t mode);                      /* Its owner could not list it, or not enter it. */
enum file_type file_type_at(int dir_fd, const char *path); /* Follows no final symlink. */

struct dir {
    int fd;
    int error;        /* Why dir_next() ended early, or 0. */
    const char *name; /* The current entry. */
    enum file_type type;
    void *stream; /* Where the C library reads the entries. */
    size_t offset, filled;
    alignas(8) char buffer[4096];
};

/* Follows no final symlink. dir_close() is due whether or not this succeeds. */
int dir_open(struct dir *dir, int parent_fd, const char *path);
void dir_close(struct dir *dir);
#define AUTO_DIR __attribute__((cleanup(dir_close)))

/* Moves to the next entry other than "." and "..". */
bool dir_next(struct dir *dir);
/* For dir_next(), where the entry does not tell its type. Gives false, with `error`, if the look fails. */
bool dir_look_at_entry(struct dir *dir);

/* Opens a canonical path with O_PATH, following no symlink. It makes what is missing, and counts that in `made`. */
int dir_make_path(const char *path, size_t *made);

/* Removes a tree that a command has filled, following no symlink. */
int dir_remove_tree(int parent_fd, const char *name);
