/* Files in a checkout's directory. */
#include "checkout/storage.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "checkout/content.h"

enum { PAUSE_US = 2000, ROOT_PATIENCE_MS = 10 * 60 * 1000 };

static const char *const kind_names[] = { "auto", "overlay", "fuse", "copy", "worktree" };

const char *checkout_kind_name(enum checkout_kind kind)
{
    return kind_names[kind];
}

bool checkout_parse_kind(const char *name, enum checkout_kind *out)
{
    for (*out = CHECKOUT_AUTO; name && *out <= CHECKOUT_WORKTREE; ++*out)
        if (text_equal(name, kind_names[*out]))
            return true;
    return false;
}

void checkout_close(struct checkout *checkout)
{
    int *fds[] = { &checkout->fd,      &checkout->root_fd, &checkout->tree_fd, &checkout->blobs_fd,
                   &checkout->lock_fd, &checkout->held_fd, &checkout->user_fd };

    blobs_drop_fresh(checkout);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(fds[i]);
}

const char *storage_path(struct checkout *checkout, const char *name)
{
    return arena_printf(checkout->arena, "%s/%s", checkout->directory, name);
}

const char *checkout_path(struct checkout *checkout)
{
    return storage_path(checkout, STORAGE_TREE);
}

int storage_fail(struct checkout *checkout, const char *verb, const char *name)
{
    return error_from_errno(checkout->err, CORDON_E_CHECKOUT, "cannot %s %s/%s", verb, checkout->directory, name);
}

int storage_fail_at(struct checkout *checkout, const char *verb, const char *path)
{
    enum { MAX_SHOWN = 1000 };

    return error_from_errno(checkout->err, CORDON_E_CHECKOUT, "checkout %s: cannot %s %s/%.*s", checkout->name, verb,
                            checkout->root, MAX_SHOWN, path);
}

int storage_damaged(struct checkout *checkout, const char *name)
{
    return error_set(checkout->err, CORDON_E_CHECKOUT,
                     "%s/%s is damaged; copy what you need from %s/" STORAGE_TREE ", then discard the checkout",
                     checkout->directory, name, checkout->directory);
}

int storage_note(struct checkout *checkout, const char *format, ...)
{
    char note[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    return string_list_add(checkout->arena, &checkout->notes, arena_strdup(checkout->arena, note)) < 0
               ? error_no_memory(checkout->err)
               : 0;
}

int storage_write(struct checkout *checkout, const char *name, const struct text *content, bool durably)
{
    const char *temporary = arena_printf(checkout->arena, "%s" STORE_NEW_SUFFIX, name);
    AUTO_CLOSE int fd =
        temporary ? openat(checkout->fd, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;

    if (fd >= 0 && text_write(content, fd) == 0 && (!durably || fsync(fd) == 0) &&
        renameat(checkout->fd, temporary, checkout->fd, name) == 0 && (!durably || fsync(checkout->fd) == 0))
        return 0;
    storage_fail(checkout, "write", name);
    if (temporary)
        unlinkat(checkout->fd, temporary, 0);
    return -1;
}

int storage_rename(struct checkout *checkout, const char *from, const char *to)
{
    if (!from || !to)
        return error_no_memory(checkout->err);
    return renameat(checkout->fd, from, checkout->fd, to) < 0 || fsync(checkout->fd) < 0
               ? storage_fail(checkout, "rename", from)
               : 0;
}

bool storage_has(const struct checkout *checkout, const char *name)
{
    return name && file_type_at(checkout->fd, name) != FILE_ABSENT;
}

int storage_lock(int dir_fd, const char *name, int how, int patience_ms)
{
    AUTO_CLOSE int fd = openat(dir_fd, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    int64_t deadline_ms = clock_now_ms() + patience_ms;

    while (fd >= 0 && flock(fd, how | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || clock_now_ms() >= deadline_ms)
            return -1;
        usleep(PAUSE_US);
    }
    return fd_take(&fd);
}

int storage_lock_root(struct checkout *checkout)
{
    const char *name = path_basename(checkout->directory);
    const char *path = arena_printf(checkout->arena, "%.*s.lock%s", (int)(name - checkout->directory),
                                    checkout->directory, strrchr(name, '@'));
    int fd = !path || store_make_parents(path) < 0 ? -1 : storage_lock(AT_FDCWD, path, LOCK_EX, ROOT_PATIENCE_MS);

    if (fd < 0 && errno == EWOULDBLOCK)
        return error_set(checkout->err, CORDON_E_CHECKOUT_BUSY,
                         "another cordon has been changing %s for ten minutes; wait for it, or end it", checkout->root);
    return fd < 0 ? error_from_errno(checkout->err, CORDON_E_STATE, "cannot make %s", path ? path : "a lock") : fd;
}
