/* A file among the user's own, which set-up reads, and later replaces in one step. */
#include "cli/setup/user_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/resolve.h"
#include "base/store.h"

/* Claude Code keeps its history beside its settings. */
enum { MAX_BYTES = 64 << 20 };

int user_file_read(struct setup *setup, const char *path, struct user_file *out)
{
    struct resolved target;
    char *bytes = NULL;

    if (resolve_path(setup->arena, "/", path, &target) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot reach %s", path);
    bool exists = target.type != FILE_ABSENT;
    if (exists && target.type != FILE_REGULAR)
        return error_set(setup->err, CORDON_E_CONFIG, "%s is not a plain file; move it away", path);
    ssize_t length = exists ? fd_load(setup->arena, AT_FDCWD, target.path, MAX_BYTES, &bytes) : 0;
    if (length < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot read %s", path);
    *out = (struct user_file){ setup, path, target.path, exists, bytes ? bytes : "", (size_t)length };
    return 0;
}

static bool holds(const struct user_file *file, const char *bytes, size_t length)
{
    return file->length == length && memcmp(file->bytes, bytes, length) == 0;
}

bool user_file_holds(const struct user_file *file, const struct text *content)
{
    return !content->failed && holds(file, text_string(content), content->length);
}

int user_file_check_writable(const struct user_file *file)
{
    char above[PATH_MAX];

    if (path_copy(above, file->target) == 0 && (!file->exists || access(above, W_OK) == 0)) {
        do
            path_pop(above);
        while (access(above, F_OK) < 0 && errno == ENOENT);
        if (access(above, W_OK | X_OK) == 0)
            return 0;
    }
    return error_from_errno(file->setup->err, CORDON_E_CONFIG, "cannot write %s", file->target);
}

/* The agents take no part in the lock, and a question may have kept set-up waiting. */
static int lock_unchanged(const struct user_file *file)
{
    struct cordon_error *err = file->setup->err;
    struct user_file now;

    AUTO_CLOSE int lock = store_make_parents(file->target) < 0 ? -1 : store_lock(file->target);
    if (lock < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot open the directory of %s", file->target);
    if (user_file_read(file->setup, file->target, &now) < 0)
        return -1;
    if (!holds(file, now.bytes, now.length))
        return error_set(err, CORDON_E_CONFIG, "another program has just changed %s; run this again", file->path);
    return fd_take(&lock);
}

int user_file_write(const struct user_file *file, const struct text *content, mode_t new_mode)
{
    if (user_file_holds(file, content))
        return 0;
    AUTO_CLOSE int lock = user_file_check_writable(file) < 0 ? -1 : lock_unchanged(file);
    if (lock < 0)
        return -1;
    if (store_replace(file->target, content, new_mode) < 0)
        return error_from_errno(file->setup->err, CORDON_E_CONFIG, "cannot write %s", file->target);
    file->setup->has_changed = true;
    setup_say("%s %s", file->exists ? "changed" : "wrote", file->path);
    return 0;
}

int user_file_delete(const struct user_file *file)
{
    if (!file->exists)
        return 0;
    AUTO_CLOSE int lock = lock_unchanged(file);
    if (lock < 0)
        return -1;
    if (unlink(file->target) < 0)
        return error_from_errno(file->setup->err, CORDON_E_CONFIG, "cannot remove %s", file->target);
    file->setup->has_changed = true;
    setup_say("removed %s", file->path);
    return 0;
}
