/* Where the user's files are. */
#include "config/places.h"

#include <stdlib.h>
#include <string.h>

#include "base/doubt.h"
#include "base/macros.h"
#include "base/path.h"
#include "base/text.h"
#include "system/system.h"

const char *places_account_home(struct arena *arena)
{
    char path[PATH_MAX];
    return system_account_home(path) < 0 ? NULL : arena_strdup(arena, path);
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

const char *places_shared_temporary(void)
{
    return system_traits.has_drives ? NULL : "/tmp";
}

const char *places_import(struct arena *arena, const char *path)
{
    char buffer[PATH_MAX];

    if (!system_traits.has_drives)
        return path;
    bool is_at_home = path[0] == '~' && (path[1] == '/' || path[1] == '\\');
    const char *rest = system_import_path(is_at_home ? path + 1 + strspn(path + 1, "/\\") : path, buffer);
    return !rest ? NULL
                 : arena_printf(arena, "%s%s",
                                is_at_home                     ? "~/"
                                : *rest == '~' && *path != '~' ? "./"
                                                               : "",
                                rest);
}

int places_explain(const char *path, struct cordon_error *err)
{
    char buffer[PATH_MAX];

    if (system_import_path(path, buffer))
        return error_set(err, CORDON_E_PATH, "%s: there is no home directory; set HOME", path);
    if (errno != EINVAL && errno != ENODEV)
        return error_from_errno(err, CORDON_E_PATH, "cannot resolve %s", path);
    return error_set(err, CORDON_E_PATH, "%s names a device, or a stream of a file; name a file or a directory", path);
}

bool places_is_anchored(const char *path)
{
    char buffer[PATH_MAX];
    const char *imported = system_import_path(path, buffer);

    return *path == '~' || !*path || (imported && *imported == '/');
}

const char *places_expand(struct arena *arena, const char *path)
{
    if (!(path = places_import(arena, path)) || path[0] != '~' || (path[1] && path[1] != '/'))
        return path;
    const char *directory = home(arena);
    return directory ? arena_printf(arena, "%s%s", directory, path + 1) : NULL;
}

const char *places_pi_agent_dir(struct arena *arena)
{
    const char *moved = getenv("PI_CODING_AGENT_DIR");
    return moved && *moved == '/' ? moved : places_expand(arena, "~/.pi/agent");
}

static bool find_real(const char *path, char real[PATH_MAX])
{
    return doubt_note(realpath(path, real) ? 0 : -1, path) == 0;
}

/* A $TMPDIR that holds the home directory is never made writable. */
bool places_within_temporary(const char *path)
{
    const char *spellings[] = { getenv("TMPDIR"), places_shared_temporary() };
    const char *own_home = getenv("HOME");
    char real[PATH_MAX], real_home[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (spellings[i] && *spellings[i] == '/' && find_real(spellings[i], real) && real[1] &&
            path_within(path, real) &&
            !(i == 0 && own_home && find_real(own_home, real_home) && path_within(real_home, real)))
            return true;
    return false;
}

/* A command can replace a $TMPDIR that lies in /tmp with a symlink, so that one is taken as it is spelt. */
bool places_is_temporary(const char *path)
{
    const char *own = getenv("TMPDIR");
    char real[PATH_MAX];

    return (own && text_equal(path, own)) ||
           (places_shared_temporary() && find_real(places_shared_temporary(), real) && text_equal(path, real));
}

const char *places_anchor(struct arena *arena, const char *base, const char *path)
{
    const char *imported = places_import(arena, path);

    /* One that can name no file is refused when it is used. */
    if (!imported || places_is_anchored(imported))
        return arena_strdup(arena, imported ? imported : path);
    return arena_printf(arena, "%s/%s", base, imported);
}
