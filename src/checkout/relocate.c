/* Without namespaces a command runs at the checkout's own path, so the rules about the workspace move there. */
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/resolve.h"
#include "checkout/storage.h"
#include "checkout/view.h"
#include "config/locate.h"
#include "config/places.h"

static const struct checkout *relocated;

/* What follows the root in the path, which may be a pattern; or NULL if it lies elsewhere. */
static const char *within_root(struct checkout *checkout, const char *base, const char *text)
{
    const char *expanded = places_expand(checkout->arena, text);
    struct resolved where;

    if (!expanded || resolve_path(checkout->arena, base, expanded, &where) < 0 ||
        !path_within(where.path, checkout->root))
        return NULL;
    return where.path + strlen(checkout->root);
}

static const char *moved(struct checkout *checkout, const char *path)
{
    if (!path_within(path, checkout->root))
        return path;
    return arena_printf(checkout->arena, "%s/" STORAGE_TREE "%s", checkout->directory, path + strlen(checkout->root));
}

/* The checkout may have other links than the workspace, so a relative path is taken as it is spelt too. */
static int move_rule(struct checkout *checkout, struct settings *settings, struct rule_setting rule, const char *cwd)
{
    struct arena *arena = checkout->arena;
    struct rule_setting twin = rule;
    bool allows = rule.level == LEVEL_WRITE;

    rule.base = rule.base ? rule.base : cwd;
    const char *rest = within_root(checkout, rule.base, rule.text);
    if (!(rest && allows) && rule_settings_add(arena, &settings->rules, rule) < 0)
        return -1;
    if (!rest)
        return 0;
    twin.source = rule.source ? rule.source : arena_printf(arena, "--%s %s", level_name(rule.level), rule.text);
    bool is_plain = !strchr("/~", *rule.text) && !strstr(rule.text, "..") && path_within(rule.base, checkout->root);
    twin.base = is_plain ? moved(checkout, rule.base) : checkout_path(checkout);
    twin.text = is_plain ? rule.text : arena_printf(arena, ".%s", rest);
    return twin.source && twin.base && twin.text ? rule_settings_add(arena, &settings->rules, twin) : -1;
}

static int move_rules(struct checkout *checkout, struct settings *settings, const char *cwd)
{
    struct arena *arena = checkout->arena;
    const char *source = arena_printf(arena, "the workspace of checkout %s", checkout->name);
    /* A worktree's repository lies in the workspace. */
    unsigned traits = TRAIT_LITERAL | TRAIT_WITHHOLDS | (checkout->worktree_entry ? 0 : TRAIT_DOMINANT);
    rule_settings rules = settings->rules;
    string_list guarded = settings->guarded;

    settings->rules = (rule_settings){ 0 };
    EACH(rule, rules)
        if (move_rule(checkout, settings, *rule, cwd) < 0)
            return -1;
    EACH(path, guarded)
        if (path_within(*path, checkout->root) &&
            string_list_add(arena, &settings->guarded, moved(checkout, *path)) < 0)
            return -1;
    if (!source || rule_settings_add(arena, &settings->rules,
                                     (struct rule_setting){ LEVEL_READ, checkout->root, traits, .source = source }) < 0)
        return -1;
    /* Checkouts are hidden, and in this mode the workspace has no rule that would show this one. */
    struct rule_setting shown = { LEVEL_READ, checkout_path(checkout), TRAIT_LITERAL, .source = source };
    return settings->mode != MODE_READ_ONLY ? 0 : shown.text ? rule_settings_add(arena, &settings->rules, shown) : -1;
}

int relocate_settings(struct checkout *checkout, struct settings *settings)
{
    const char *cwd = settings->cwd;
    const char *workspace;

    if (config_find_workspace(checkout->arena, settings, &workspace, checkout->err) < 0)
        return -1;
    relocated = checkout;
    settings->workspace = moved(checkout, workspace);
    settings->cwd = moved(checkout, cwd);
    if (!settings->workspace || !settings->cwd ||
        string_list_add(checkout->arena, &settings->env, arena_printf(checkout->arena, "PWD=%s", settings->cwd)) < 0 ||
        (settings->mode != MODE_FULL_ACCESS && move_rules(checkout, settings, cwd) < 0))
        return error_no_memory(checkout->err);
    return 0;
}

/* A path that does not fit leads nowhere. */
const char *checkout_translate(char buffer[PATH_MAX], const char *path)
{
    if (!relocated || !path_within(path, relocated->root))
        return path;
    return snprintf(buffer, PATH_MAX, "%s/" STORAGE_TREE "%s", relocated->directory, path + strlen(relocated->root)) <
                   PATH_MAX
               ? buffer
               : "";
}
