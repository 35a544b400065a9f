/* The record of a Claude Code session. */
#include "cli/claude/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "config/places.h"

#define SESSIONS "claude-1"
#define WORKSPACE "workspace"
#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { MAX_ID_BYTES = 128, FIELDS_FROM_NAME_TO_START = 20 };

/* "PID-START-", which no later process with that number shares; or NULL if there is no such process. */
static const char *name_process(struct arena *arena, long pid)
{
    char path[FD_NAME_BYTES];
    char line[1024];

    if (pid <= 0 || pid > INT_MAX ||
        fd_read_small(AT_FDCWD, fd_numbered_name(path, "/proc/", (unsigned)pid, "/stat"), line, sizeof line) < 0)
        return NULL;
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    return field ? arena_printf(arena, "%ld-%llu-", pid, strtoull(field, NULL, 10)) : NULL;
}

int session_identify(struct arena *arena, struct session *out, struct cordon_error *err)
{
    const char *id = getenv("CLAUDE_CODE_SESSION_ID");
    const char *number = getenv("CLAUDE_PID");
    long pid = number ? strtol(number, NULL, 10) : 0;
    const char *process = name_process(arena, pid);

    if (!process || !id || !*id || id[strspn(id, ID_CHARACTERS)] || strlen(id) > MAX_ID_BYTES)
        return error_set(err, CORDON_E_USAGE,
                         "CLAUDE_PID and CLAUDE_CODE_SESSION_ID name no running Claude Code session; "
                         "update Claude Code, or use `cordon run` outside it");
    const char *name = arena_printf(arena, SESSIONS "/%s%s", process, id);
    *out = (struct session){ arena, (int)pid, id, name ? places_state_file(arena, name) : NULL };
    return out->directory ? 0 : error_set(err, CORDON_E_STATE, "there is no home directory; set HOME");
}

static const char *read_link(struct arena *arena, int dir_fd, const char *path)
{
    char value[PATH_MAX];
    ssize_t length = readlinkat(dir_fd, path, value, sizeof value);

    return length < 0 ? NULL : arena_strndup(arena, value, (size_t)length);
}

static void clear_ended(struct arena *arena)
{
    const char *sessions = places_state_file(arena, SESSIONS);
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, sessions ? sessions : "");
    while (dir_next(&dir)) {
        errno = 0;
        const char *process = name_process(arena, strtol(dir.name, NULL, 10));
        if (process ? !text_starts_with(dir.name, process) : errno == ENOENT)
            dir_remove_tree(dir.fd, dir.name);
    }
}

int session_begin(const struct session *session, const char *workspace, struct cordon_error *err)
{
    char path[PATH_MAX];

    if (path_join(path, session->directory, WORKSPACE) == 0 && file_type_at(AT_FDCWD, path) == FILE_SYMLINK)
        return 0;
    clear_ended(session->arena);
    return session_add(session, WORKSPACE, workspace, err) < 0 ? -1 : 1;
}

/*
 * The hook sees the model's first call before it runs. Until then only the user can have run anything, and Claude Code
 * itself is still where it started.
 */
int session_workspace(const struct session *session, const char **out, struct cordon_error *err)
{
    char path[PATH_MAX];

    *out = path_join(path, session->directory, WORKSPACE) < 0 ? NULL : read_link(session->arena, AT_FDCWD, path);
    if (!*out && errno == ENOENT)
        *out = read_link(session->arena, AT_FDCWD, fd_numbered_name(path, "/proc/", (unsigned)session->pid, "/cwd"));
    return *out ? 0 : error_from_errno(err, CORDON_E_STATE, "cannot find Claude Code's project in %s", path);
}

int session_add(const struct session *session, const char *name, const char *value, struct cordon_error *err)
{
    char path[PATH_MAX];

    if (path_join(path, session->directory, name) < 0 || store_make_parents(path) < 0 ||
        (symlink(value, path) < 0 && errno != EEXIST))
        return error_from_errno(err, CORDON_E_STATE, "cannot write in %s", session->directory);
    return 0;
}

int session_remove(const struct session *session, const char *name, struct cordon_error *err)
{
    char path[PATH_MAX];

    if (path_join(path, session->directory, name) < 0 || (unlink(path) < 0 && errno != ENOENT))
        return error_from_errno(err, CORDON_E_STATE, "cannot write in %s", session->directory);
    return 0;
}

int session_rename(const struct session *session, const char *from, const char *to, struct cordon_error *err)
{
    AUTO_CLOSE int directory = open(session->directory, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (directory < 0 || renameat(directory, from, directory, to) < 0)
        return error_from_errno(err, CORDON_E_STATE, "cannot write in %s", session->directory);
    return 0;
}

int session_list(const struct session *session, const char *prefix, fact_list *out, struct cordon_error *err)
{
    AUTO_DIR struct dir dir;

    *out = (fact_list){ 0 };
    dir_open(&dir, AT_FDCWD, session->directory);
    while (dir_next(&dir)) {
        const char *value = text_starts_with(dir.name, prefix) ? read_link(session->arena, dir.fd, dir.name) : NULL;
        if (!value)
            continue;
        struct fact *fact = LIST_ADD(session->arena, *out);
        if (!fact || !(fact->name = arena_strdup(session->arena, dir.name)))
            return error_no_memory(err);
        fact->value = value;
    }
    errno = dir.error;
    return errno && errno != ENOENT ? error_from_errno(err, CORDON_E_STATE, "cannot read %s", session->directory) : 0;
}
