/* Where Claude Code keeps its own files. */
#include "cli/claude/directories.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/resolve.h"
#include "config/places.h"

static const char *canonical(struct arena *arena, const char *path)
{
    struct resolved where;
    return path && resolve_path(arena, "/", path, &where) == 0 ? where.path : NULL;
}

const char *directory_of_config(struct arena *arena)
{
    const char *moved = getenv("CLAUDE_CONFIG_DIR");
    return canonical(arena, moved && *moved == '/' ? moved : places_expand(arena, "~/.claude"));
}

const char *directory_of_temporaries(struct arena *arena)
{
    static const char *const variables[] = { "CLAUDE_CODE_TMPDIR", "TMPDIR", "TMP", "TEMP" };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *path = getenv(variables[i]);
        if (path && *path == '/')
            return canonical(arena, path);
    }
    return canonical(arena, "/tmp");
}

const char *directory_of_user(struct arena *arena)
{
    const char *parent = directory_of_temporaries(arena);
    return parent ? arena_printf(arena, "%s/claude-%u", parent[1] ? parent : "", (unsigned)getuid()) : NULL;
}

/* The directory between the two is named after the project, in a way that only Claude Code knows. */
const char *directory_of_session(const struct session *session)
{
    const char *users = directory_of_user(session->arena);
    char path[PATH_MAX];
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, users ? users : "");
    while (dir_next(&dir))
        if (dir.type == FILE_DIRECTORY && path_join(path, dir.name, session->id) == 0 &&
            file_type_at(dir.fd, path) == FILE_DIRECTORY)
            return arena_printf(session->arena, "%s/%s/%s", users, dir.name, session->id);
    return NULL;
}
