/* Finds programs. */
#include "process/windows/search.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/path.h"
#include "base/resolve.h"
#include "base/text.h"
#include "system/system.h"
#include "system/windows/native.h"

#define USUAL_EXTENSIONS ".com;.exe;.bat;.cmd"

static const char *value_in(char *const *envp, const char *name)
{
    size_t length = strlen(name);
    const char *value = NULL;

    for (; *envp; envp++)
        if (strncasecmp(*envp, name, length) == 0 && (*envp)[length] == '=')
            value = *envp + length + 1;
    return value;
}

/* With --clear-env the caller's still finds the program. */
static const char *variable(char *const *envp, const char *name, const char *usual)
{
    const char *value = value_in(envp, name);

    value = value ? value : value_in(environ, name);
    return value ? value : usual;
}

/* Gives the next item of a list such as PATH, or NULL. Quotes let one hold a semicolon. */
static char *next_item(struct arena *arena, const char **list)
{
    char *item = **list ? arena_alloc(arena, strlen(*list) + 1) : NULL;
    bool is_quoted = false;

    for (char *end = item; item && **list;) {
        char next = *(*list)++;
        if (next == ';' && !is_quoted)
            break;
        if (next == '"')
            is_quoted = !is_quoted;
        else
            *end++ = next;
    }
    return item;
}

static const char *next_directory(struct arena *arena, const char **list)
{
    char buffer[PATH_MAX];

    for (const char *item; (item = next_item(arena, list));) {
        const char *path = system_import_path(item, buffer);
        if (path && *path == '/')
            return arena_strdup(arena, path);
    }
    return NULL;
}

static DWORD attributes_of(const char *path)
{
    NATIVE_AUTO_FREE wchar_t *native = path ? native_path(path) : NULL;

    return native ? GetFileAttributesW(native) : INVALID_FILE_ATTRIBUTES;
}

/* stat() will not do: the Store's programs are reparse points that only CreateProcess() can follow. */
static const char *if_file(const char *path)
{
    return attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY ? NULL : path;
}

/* Windows drops dots and spaces from the end of a name, and CreateProcess() hands such a file to cmd.exe unasked. */
bool search_is_batch_file(const char *path)
{
    size_t length = strlen(path);

    while (length && strchr(". ", path[length - 1]))
        length--;
    return length >= 4 &&
           (strncasecmp(path + length - 4, ".bat", 4) == 0 || strncasecmp(path + length - 4, ".cmd", 4) == 0);
}

/* The others in PATHEXT need a program that the registry names. */
static bool can_start(const char *extension)
{
    return strcasecmp(extension, ".exe") == 0 || strcasecmp(extension, ".com") == 0 || search_is_batch_file(extension);
}

/* A file with no extension is passed over, since npm and others put a Unix script beside each batch file. */
static const char *complete(struct arena *arena, const char *path, const char *extensions)
{
    if (!path || (strchr(path_basename(path), '.') && if_file(path)))
        return path;
    for (const char *extension; (extension = next_item(arena, &extensions));) {
        const char *found = can_start(extension) ? if_file(arena_printf(arena, "%s%s", path, extension)) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

const char *search_program(const struct policy *policy, char *const *envp, const char *name)
{
    struct arena *arena = policy->arena;
    const char *extensions = variable(envp, "PATHEXT", USUAL_EXTENSIONS);
    const char *list = variable(envp, "PATH", "");
    bool has_directory = strpbrk(name, "/\\");
    char buffer[PATH_MAX];

    if (!*name || !(name = system_import_path(name, buffer)))
        return NULL;
    if (*name == '/')
        return complete(arena, arena_strdup(arena, name), extensions);
    if (has_directory)
        return complete(arena, arena_printf(arena, "%s/%s", policy->cwd, name), extensions);
    for (const char *directory; (directory = next_directory(arena, &list));) {
        const char *found = complete(arena, arena_printf(arena, "%s/%s", directory, name), extensions);
        if (found)
            return found;
    }
    return NULL;
}

const char *search_system(struct arena *arena, const char *name)
{
    wchar_t native[MAX_PATH];
    char buffer[PATH_MAX];
    UINT length = GetSystemDirectoryW(native, MAX_PATH);
    NATIVE_AUTO_FREE char *text = length && length < MAX_PATH ? native_narrow(native) : NULL;
    const char *directory = text ? system_import_path(text, buffer) : NULL;

    return directory ? if_file(arena_printf(arena, "%s/%s", directory, name)) : NULL;
}

static bool could_be_planted(const struct policy *policy, const char *path)
{
    if (policy_is_plantable(policy, path))
        return true;
    if (policy->mode != MODE_FULL_ACCESS)
        return policy_decide(policy, path).level == LEVEL_WRITE;

    const char *temporary = getenv("TMPDIR");
    struct resolved where;
    if (temporary && resolve_path(policy->arena, "/", temporary, &where) == 0 && path_within(path, where.path))
        return true;
    return !policy_is_too_wide(policy, policy->workspace) && path_within(path, policy->workspace);
}

/* The Store's is passed over: it is a reparse point, and where that leads is not checked here. */
static const char *trusted_program(const struct policy *policy, const char *directory, const char *name)
{
    const char *path = directory ? if_file(arena_printf(policy->arena, "%s/%s", directory, name)) : NULL;
    struct resolved where;

    if (!path || resolve_path(policy->arena, "/", path, &where) < 0 ||
        attributes_of(where.path) & FILE_ATTRIBUTE_REPARSE_POINT || could_be_planted(policy, where.path))
        return NULL;
    EACH(link, where.links)
        if (could_be_planted(policy, link->path))
            return NULL;
    return where.path;
}

const char *search_powershell(const struct policy *policy, char *const *envp)
{
    const char *programs = variable(environ, "ProgramFiles", "");
    const char *list = variable(envp, "PATH", "");
    const char *found = trusted_program(policy, next_directory(policy->arena, &programs), "PowerShell/7/pwsh.exe");

    for (const char *directory; !found && (directory = next_directory(policy->arena, &list));)
        found = trusted_program(policy, directory, "pwsh.exe");
    return found ? found : search_system(policy->arena, "WindowsPowerShell/v1.0/powershell.exe");
}
