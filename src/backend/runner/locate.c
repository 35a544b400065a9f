/* Finds the runner, which runs unconfined, where no command can have put it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/runner/runner.h"
#include "base/path.h"
#include "base/resolve.h"
#include "config/exposure.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static bool is_out_of_reach(const struct policy *policy, const char *text, struct resolved *where)
{
    return *text == '/' && !exposure_of_path(policy, text) && resolve_path(policy->arena, "/", text, where) == 0;
}

static bool is_program(const struct resolved *where)
{
    return where->type == FILE_REGULAR && access(where->path, X_OK) == 0;
}

static int list_safe_directories(const struct policy *policy, string_list *out)
{
    const char *callers = getenv("PATH");
    char *rest = arena_strdup(policy->arena, callers ? callers : DEFAULT_PATH);
    struct resolved where;

    if (!rest)
        return -1;
    for (const char *directory; (directory = strsep(&rest, ":"));)
        if (is_out_of_reach(policy, directory, &where) && string_list_add(policy->arena, out, directory) < 0)
            return -1;
    return 0;
}

/* A runner may be a script, which looks its own programs up. To a shell an empty PATH is the working directory, "/". */
static char **make_environment(const struct policy *policy, const string_list *directories)
{
    struct arena *arena = policy->arena;
    AUTO_TEXT struct text path = { 0 };
    string_list variables = { 0 };

    EACH(directory, *directories)
        text_printf(&path, "%s%s", path.length ? ":" : "", *directory);
    if (path.failed || string_list_add(arena, &variables, arena_printf(arena, "PATH=%s", text_string(&path))) < 0)
        return NULL;
    for (char **entry = environ; *entry; entry++) {
        const char *safe = text_starts_with(*entry, "PATH=") ? "" : exposure_filter_variable(policy, *entry);
        if (!safe || (*safe && string_list_add(arena, &variables, safe) < 0))
            return NULL;
    }
    return LIST_ADD(arena, variables) ? (char **)variables.items : NULL;
}

static const char *search(const struct policy *policy, const string_list *directories, const char *name)
{
    char candidate[PATH_MAX];
    struct resolved where;

    EACH(directory, *directories)
        if (path_join(candidate, *directory, name) == 0 && is_out_of_reach(policy, candidate, &where) &&
            is_program(&where))
            return where.path;
    return NULL;
}

int runner_locate(const struct settings *settings, const struct policy *policy, struct runner_program *out,
                  struct cordon_error *err)
{
    const char *name = settings->runner_command.items[0];
    string_list directories = { 0 };
    struct resolved where;

    *out = (struct runner_program){ .words = settings->runner_command };
    if (list_safe_directories(policy, &directories) < 0 || !(out->envp = make_environment(policy, &directories)))
        return error_no_memory(err);
    if (!strchr(name, '/')) {
        out->path = search(policy, &directories, name);
        return out->path ? 0
                         : error_set(err, CORDON_E_RUNNER,
                                     "the runner %s is not on PATH, outside the places that commands can write; "
                                     "install it, or give \"runnerCommand\" its absolute path",
                                     name);
    }
    if (!is_out_of_reach(policy, name, &where))
        return error_set(err, CORDON_E_RUNNER,
                         "a command could replace the runner %s; keep it outside the workspace, the temporary "
                         "directories and every writable tree, and give \"runnerCommand\" its absolute path",
                         name);
    if (!is_program(&where))
        return error_set(err, CORDON_E_RUNNER,
                         "the runner %s is not a program that can be run; correct \"runnerCommand\"", name);
    out->path = where.path;
    return 0;
}
