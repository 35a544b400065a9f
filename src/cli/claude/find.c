/* Finds the files that Claude Code looks for in a directory. */
#include "cli/claude/find.h"

#include <errno.h>
#include <fcntl.h>

#include "base/dir.h"
#include "base/path.h"

enum { MAX_PATHS = 10000 };

static int add_entry(struct arena *arena, const char *directory, const char *name, int length, string_list *out)
{
    const char *path = arena_printf(arena, "%s/%.*s", directory, length, name);

    if (path && file_type_at(AT_FDCWD, path) == FILE_ABSENT)
        return 0;
    errno = out->count < MAX_PATHS ? ENOMEM : E2BIG;
    return errno == E2BIG ? -1 : string_list_add(arena, out, path);
}

static int add_entries(struct arena *arena, const char *directory, string_list *out)
{
    char inside[PATH_MAX];
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, path_join(inside, directory, ".") < 0 ? "" : inside);
    while (dir_next(&dir))
        if (add_entry(arena, directory, dir.name, NAME_MAX, out) < 0)
            return -1;
    return 0;
}

int find_matches(struct arena *arena, const char *directory, const char *pattern, string_list *out)
{
    string_list found = { &directory, 1, 1 };

    for (size_t length; (length = path_component(&pattern)); pattern += length) {
        string_list next = { 0 };
        string_list *into = pattern[length] ? &next : out;
        EACH(path, found)
            if ((*pattern == '*' ? add_entries(arena, *path, into)
                                 : add_entry(arena, *path, pattern, (int)length, into)) < 0)
                return -1;
        found = next;
    }
    return 0;
}
