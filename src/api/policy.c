/* A policy is a list of the command line's options, so the two cannot differ. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "base/resolve.h"
#include "cli/options.h"
#include "config/config.h"
#include "config/load.h"

cordon_policy *cordon_policy_new(void)
{
    return calloc(1, sizeof(cordon_policy));
}

void cordon_policy_free(cordon_policy *policy)
{
    if (policy)
        arena_free(&policy->arena);
    free(policy);
}

static int parse(struct arena *arena, const string_list *words, struct settings *out, struct cordon_error *err)
{
    char **copy = arena_alloc(arena, (words->count + 1) * sizeof *copy);
    struct invocation invocation = { .arena = arena };

    if (!copy)
        return error_no_memory(err);
    for (size_t i = 0; i < words->count; i++)
        copy[i] = (char *)words->items[i];
    options_parse(copy, FOR_RUN, &invocation);
    *out = invocation.settings;
    *err = invocation.mistake;
    if (!err->code && (invocation.help || out->report_path || out->has_report_fd || out->has_lifeline_fd))
        return error_set(err, CORDON_E_USAGE,
                         "%s is not for the library; see cordon_process_report() and cordon_process_abort()",
                         words->items[0]);
    return err->code ? -1 : 0;
}

static int add(cordon_policy *policy, const char *option, const char *value, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct settings settings;

    if (!option || !text_starts_with(option, "--") || !option[2] || strchr(option, '='))
        return error_set(err, CORDON_E_USAGE,
                         "'%s' is no long option; give one such as \"--write\", with its value apart",
                         option ? option : "");
    const char *word = arena_printf(&policy->arena, "%s%s%s", option, value ? "=" : "", value ? value : "");
    if (word && parse(&arena, &(string_list){ &word, 1, 1 }, &settings, err) < 0)
        return -1;
    return string_list_add(&policy->arena, &policy->options, word) < 0 ? error_no_memory(err) : 0;
}

int cordon_policy_add(cordon_policy *policy, const char *option, const char *value, cordon_error **error)
{
    struct cordon_error err;
    return add(policy, option, value, &err) < 0 ? api_fail(&err, error) : 0;
}

int cordon_policy_set_directory(cordon_policy *policy, const char *directory, cordon_error **error)
{
    struct cordon_error err;
    char path[PATH_MAX];
    const char *copy = realpath(directory, path) ? arena_strdup(&policy->arena, path) : NULL;

    if (copy && file_type_at(AT_FDCWD, copy) == FILE_DIRECTORY) {
        policy->directory = copy;
        return 0;
    }
    error_format(&err, CORDON_E_CWD, copy ? ENOTDIR : errno, "cannot use the directory %s", directory);
    return api_fail(&err, error);
}

int cordon_policy_set_program(cordon_policy *policy, const char *path, cordon_error **error)
{
    const char *copy = *path == '/' ? arena_strdup(&policy->arena, path) : NULL;
    struct cordon_error err;

    if (copy) {
        policy->program = copy;
        return 0;
    }
    if (*path == '/')
        (void)error_no_memory(&err);
    else
        error_format(&err, CORDON_E_USAGE, 0, "'%s' is not absolute; give the program's whole path", path);
    return api_fail(&err, error);
}

static int decide(struct arena *arena, const cordon_policy *policy, const char *path, struct verdict *out,
                  struct cordon_error *err)
{
    struct settings settings;
    struct policy *rules;

    if (parse(arena, &policy->options, &settings, err) < 0)
        return -1;
    settings.cwd = policy->directory;
    if (config_load(arena, NULL, &settings, err) < 0 || config_make_policy(arena, &settings, NULL, &rules, err) < 0 ||
        config_resolve(rules, path, &path, err) < 0)
        return -1;
    *out = policy_decide(rules, path);
    return 0;
}

int cordon_policy_check(const cordon_policy *policy, enum cordon_access access, const char *path, char **rule,
                        cordon_error **error)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct cordon_error err;
    struct verdict verdict;

    if (decide(&arena, policy, path, &verdict, &err) < 0 ||
        (rule && !(*rule = strdup(verdict.rule->source)) && error_no_memory(&err)))
        return api_fail(&err, error);
    return verdict.level >= (access == CORDON_READ ? LEVEL_READ : LEVEL_WRITE);
}
