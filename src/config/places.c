/* Where the user's files are. */
#include "config/places.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Reads the file itself: getpwuid() would load libraries on every start. */
const char *places_account_home(struct arena *arena)
{
    char buffer[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    uid_t self = geteuid();
    FILE *file = fopen("/etc/passwd", "rce");

    if (!file)
        return NULL;
    while (fgetpwent_r(file, &entry, buffer, sizeof buffer, &found) == 0 && found->pw_uid != self) {
    }
    fclose(file);
    return found ? arena_strdup(arena, found->pw_dir) : NULL;
}

static const char *home(struct arena *arena)
{
    const char *path = getenv("HOME");

    if (!path || *path != '/')
        path = places_account_home(arena);
    return path && *path == '/' ? path : NULL;
}

static const char *file_in(struct arena *arena, const char *variable, const char *usual, const char *name)
{
    const char *directory = getenv(variable);

    if (directory && *directory == '/')
        return arena_printf(arena, "%s/cordon/%s", directory, name);
    directory = home(arena);
    return directory ? arena_printf(arena, "%s/%s/cordon/%s", directory, usual, name) : NULL;
}

const char *places_config_file(struct arena *arena, const char *name)
{
    return file_in(arena, "XDG_CONFIG_HOME", ".config", name);
}

const char *places_state_file(struct arena *arena, const char *name)
{
    return file_in(arena, "XDG_STATE_HOME", ".local/state", name);
}

const char *places_expand(struct arena *arena, const char *path)
{
    if (path[0] != '~' || (path[1] && path[1] != '/'))
        return path;
    const char *directory = home(arena);
    return directory ? arena_printf(arena, "%s%s", directory, path + 1) : NULL;
}

const char *places_pi_agent_dir(struct arena *arena)
{
    const char *moved = getenv("PI_CODING_AGENT_DIR");
    return moved && *moved == '/' ? moved : places_expand(arena, "~/.pi/agent");
}

const char *places_anchor(struct arena *arena, const char *base, const char *path)
{
    return *path == '/' || *path == '~' || !*path ? arena_strdup(arena, path)
                                                  : arena_printf(arena, "%s/%s", base, path);
}
