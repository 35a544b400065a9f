/* Turns a spelling into the canonical path of a file that need not exist. */
#include "base/resolve.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/doubt.h"
#include "base/macros.h"
#include "base/path.h"
#include "system/system.h"

enum { MAX_LINKS = 40 }; /* The kernel's limit. */

/* Replaces the symlink at the end of `path` by its target, which goes in front of `*rest`. */
static int follow(struct arena *arena, char path[PATH_MAX], const char **rest, struct resolved *out)
{
    char target[PATH_MAX];
    ssize_t length = doubt_note(readlink(path, target, sizeof target - 1), path);

    if (length < 0)
        return -1;
    if (out->links.count == MAX_LINKS) {
        errno = ELOOP;
        return -1;
    }
    struct link found = { arena_strdup(arena, path), arena_strndup(arena, target, (size_t)length) };
    *rest = found.path && found.target ? arena_printf(arena, "%s/%s", found.target, *rest) : NULL;
    struct link *link = *rest ? LIST_ADD(arena, out->links) : NULL;
    if (!link)
        return -1;
    *link = found;
    out->type = FILE_DIRECTORY;
    path_pop(path);
    return found.target[0] == '/' ? path_copy(path, "/") : 0;
}

static bool is_known(const struct known_directories *known, const char *path)
{
    size_t length = strlen(path);

    for (size_t i = 0; known && i < known->count; i++)
        if (known->items[i].length == length && memcmp(known->items[i].path, path, length) == 0)
            return true;
    return false;
}

static void remember(struct arena *arena, struct known_directories *known, const char *path)
{
    if (known && known->count < COUNT_OF(known->items) && (known->items[known->count].path = arena_strdup(arena, path)))
        known->items[known->count++].length = strlen(path);
}

static int descend(struct arena *arena, struct known_directories *known, char path[PATH_MAX], const char *name,
                   size_t length, struct resolved *out)
{
    size_t parent_length = strlen(path);

    out->name_is_too_long = length > NAME_MAX;
    if (path_push(path, name, length) < 0)
        return -1;
    if (out->type == FILE_DIRECTORY && is_known(known, path))
        return 0;
    errno = ENOENT;
    out->type = out->type == FILE_DIRECTORY ? file_type_at(AT_FDCWD, path) : FILE_ABSENT;
    if (out->type != FILE_ABSENT && system_respell(path) < 0)
        return -1;
    if (out->type == FILE_DIRECTORY)
        remember(arena, known, path);
    if (out->type != FILE_ABSENT)
        return 0;
    out->missing++;
    if (errno == EACCES)
        out->locked_length = parent_length;
    /* Any other failure leaves it unknown whether there is something to protect. */
    return errno == ENOENT || errno == EACCES || errno == ENOTDIR ? 0 : -1;
}

static void ascend(char *path, struct resolved *out)
{
    if (path_is_drive(path))
        return;
    path_pop(path);
    if (out->missing > 0)
        out->missing--;
    if (out->missing == 0)
        out->locked_length = 0;
    out->type = out->missing > 0 ? FILE_ABSENT : file_type_at(AT_FDCWD, path);
}

int resolve_path(struct arena *arena, const char *base, const char *text, struct resolved *out)
{
    return resolve_path_among(arena, NULL, base, text, out);
}

int resolve_path_among(struct arena *arena, struct known_directories *known, const char *base, const char *text,
                       struct resolved *out)
{
    char path[PATH_MAX], imported[PATH_MAX];

    *out = (struct resolved){ .type = FILE_DIRECTORY };
    if (!(text = system_import_path(text, imported)) || path_copy(path, *text == '/' ? "/" : base) < 0)
        return -1;
    for (size_t length; (length = path_component(&text));) {
        const char *name = text;
        text += length;
        if (length == 1 && name[0] == '.')
            continue;
        if (length == 2 && name[0] == '.' && name[1] == '.')
            ascend(path, out);
        else if (descend(arena, known, path, name, length, out) < 0)
            return -1;
        if (out->type == FILE_SYMLINK && follow(arena, path, &text, out) < 0)
            return -1;
    }
    out->path = arena_strdup(arena, path);
    return out->path ? 0 : -1;
}
