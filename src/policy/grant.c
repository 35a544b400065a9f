/* The narrowest change to a policy that would allow what it denied. */
#include "policy/grant.h"

#include "base/path.h"
#include "policy/pattern.h"

bool grant_for(const struct policy *policy, const char *path, const struct rule *rule, char out[PATH_MAX])
{
    if (rule_is_guard(rule) || rule->is_dominant || path_copy(out, path) < 0)
        return false;
    path_pop(out);
    if (policy_is_too_wide(policy, out) || rule->kind == RULE_DEV || policy_decide(policy, out).rule != rule)
        path_copy(out, path);
    return true;
}

void grant_add_advice(struct text *out, enum level wanted, const struct rule *rule, const char *grant)
{
    AUTO_TEXT struct text literal = { 0 };
    const char *path = grant ? grant : rule->path;

    /* At the same path the stricter of the user's rules wins, so a further option would not help. */
    if (rule->origin == ORIGIN_USER && (rule->pattern || rule->is_dominant || text_equal(path, rule->path))) {
        text_printf(out, "allow it by dropping that %s", rule->file ? "rule" : "option");
        return;
    }
    if (!grant && !rule->path[1]) {
        text_add(out, "a writable directory itself cannot be removed or replaced; change what is in it instead");
        return;
    }
    pattern_add_literal(&literal, path);
    text_printf(out, "%s with --%s ", rule_is_guard(rule) ? "lift the guard" : "allow it", level_name(wanted));
    text_add_shell_word(out, literal.failed ? "" : literal.bytes);
}
