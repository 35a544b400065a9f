/* Policies made from real trees. */
#include "support/project.h"

#include <unistd.h>

void enter_project(const char *cwd, const char *script)
{
    shell(formatted("mkdir home work outside; %s", script));
    ck_assert_int_eq(chdir(cwd), 0);
}

const struct policy *policy_from(struct settings settings)
{
    struct cordon_error err = { 0 };
    struct policy *policy = NULL;

    ck_assert_msg(config_make_policy(&test_arena, &settings, NULL, &policy, &err) == 0, "%s", err.message);
    return policy;
}

const char *refusal_of(struct settings settings)
{
    struct cordon_error err;
    struct policy *policy;

    return config_make_policy(&test_arena, &settings, NULL, &policy, &err) < 0 ? error_code_name(err.code) : "accepted";
}

struct verdict verdict_on(const struct policy *policy, const char *path)
{
    return policy_decide(policy, *path == '/' ? path : scratch_path(path));
}

const char *paths_other_than(const struct policy *policy, const char *expected, const char *paths)
{
    char *rest = formatted("%s", paths);
    string_list others = { 0 };

    for (const char *path; (path = strsep(&rest, " "));) {
        struct verdict verdict = verdict_on(policy, path);
        const char *found = rule_is_guard(verdict.rule) ? "guard" : level_name(verdict.level);
        if (strcmp(found, expected) != 0)
            string_list_add(&test_arena, &others, formatted("%s:%s", path, found));
    }
    return sorted(others);
}
