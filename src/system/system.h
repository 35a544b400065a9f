/*
 * What each operating system does in its own way, beyond the calls that the C library has. Each folder here has one
 * system's answers. These give -1 with errno, and descriptors are close-on-exec.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

extern const struct system_traits {
    const char *name;  /* "Linux" */
    const char *shell; /* The agents' tool for commands: "bash" or "powershell". */
    const char *program_suffix;
    char list_separator;    /* In PATH. */
    bool has_drives;        /* See system_import_path(). */
    bool has_library;       /* Its programs keep their files in ~/Library. */
    bool denies_with_eperm; /* Its sandbox does, where Linux's gives EACCES. */
    bool folds_case;        /* Its usual file system does. */
} system_traits;

/* ---- Paths ---- */

/*
 * Every absolute path in cordon starts with a slash. Where there are drives, "C:\a" is "/\xff" "C:/a", and "\\host\a"
 * is
 * "/\xff" "\\host/a". No name or argument can hold that byte there, so output drops the two wherever they stand.
 */
#define SYSTEM_DRIVE_MARK "/\xff"

/*
 * Gives a path as the user, a file or a program wrote it in cordon's spelling: `text` itself, or `buffer`. A relative
 * one stays relative, and one in cordon's spelling stays as it is. Gives NULL with errno if it can name no file.
 */
const char *system_import_path(const char *text, char buffer[PATH_MAX]);
/* Gives a path that exists, and is canonical but for its last component, the spelling that the system has for it. */
int system_respell(char path[PATH_MAX]);

int system_own_path(char path[PATH_MAX]);
/* A path that leads to the descriptor's file, perhaps through a symlink. */
int system_descriptor_path(int fd, char path[PATH_MAX]);
/* The account's home directory, whatever the environment says. */
int system_account_home(char path[PATH_MAX]);

/* For a canonical path. It is false where that cannot be told. */
bool system_is_mounted_read_only(const char *path);

/* ---- Files. None of these follows a final symlink. ---- */

/* For a descriptor opened with O_PATH. */
int system_chmod_handle(int fd, mode_t mode);
int system_chmod_directory(int parent_fd, const char *name, mode_t mode);
/* Opens it for reading, or fails with ESTALE if it is of another type. With `may_lend`, its owner needs no permission.
 */
int system_open_regular(int parent_fd, const char *name, bool may_lend);
/* Into an empty file. Linux uses a reflink where it can, and keeps holes. */
int system_copy_content(int from_fd, int to_fd);
/* Fails only if a file of that size is known not to fit. */
int system_claim_room(int fd, off_t size);
/* Whether the file shows a process's memory or environment. */
bool system_shows_process(int fd);
/* An empty name stands for `parent_fd` itself. The time is zero where the file system keeps none. */
int system_birth_time(int parent_fd, const char *name, struct timespec *out);

/* ---- Processes ---- */

/* Starts a program that Ctrl-C does not reach. It inherits the three streams, and `held_fd` unless that is -1. */
pid_t system_spawn(const char *program, char *const *argv, char *const *envp, const int streams[3], int held_fd);
/* Gives the child's exit status, as a shell would. */
int system_wait(pid_t child);
/* Gives how many children of that process it has put in `out`. Only where there is fork(). */
size_t system_list_children(pid_t parent, pid_t *out, size_t most);
/* Undoes anything inherited that would make children vanish with their statuses. */
void system_keep_statuses(void);

/* While they are held, a closed pipe or a file's size limit is an error and no signal. Release drops what came. */
void system_hold_write_signals(bool holds);
/* Nothing short of being killed ends this process from now on. */
void system_hold_all_signals(void);
/* Gives a descriptor that can be read once this process is asked to end. Write signals are held from then on. */
int system_watch_fatal_signals(void);
/* Gives the signal's number, or 0. */
int system_take_fatal_signal(int fd);
