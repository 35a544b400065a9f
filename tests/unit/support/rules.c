/* Made-up policies. */
#include "support/rules.h"

struct policy *policy_of(enum level root_level, const struct rule *rules, size_t count)
{
    struct policy *policy = policy_new(&test_arena, root_level, "default");

    policy->cwd = policy->workspace = "/w";
    string_list_add(&test_arena, &policy->homes, "/home/a");
    for (size_t i = 0; i < count; i++) {
        struct rule rule = rules[i];
        if (rule.type == FILE_ABSENT && !rule.missing)
            rule.type = FILE_DIRECTORY;
        if (!rule.source)
            rule.source = rule.path;
        if (policy_add(policy, &rule) < 0)
            ck_abort_msg("cannot add %s", rule.path);
    }
    policy_seal(policy);
    return policy;
}

const char *level_at(const struct policy *policy, const char *path)
{
    return level_name(policy_decide(policy, path).level);
}

const char *random_path(void)
{
    static const char *const names[] = { "a", "ab", "b" };
    const char *path = "";

    for (size_t depth = 1 + random_below(4); depth > 0; depth--)
        path = formatted("%s/%s", path, RANDOM_ITEM(names));
    return path;
}

struct policy *random_policy(enum level root_level)
{
    struct rule rules[13] = { RULE("/w", READ) };
    size_t count = 1 + random_below(COUNT_OF(rules));

    for (size_t i = 1; i < count; i++) {
        rules[i] = USER(random_path(), HIDE);
        rules[i].level = (enum level)random_below(3);
    }
    return policy_of(root_level, rules, count);
}
