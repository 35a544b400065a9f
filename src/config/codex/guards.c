/* What Codex keeps read-only in each writable root, present or absent. */
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/codex/parser.h"

#define SPACES " \t\r\n\v\f"

static const char *const guarded_names[] = { ".git", ".codex", ".agents", ".aws" };

bool codex_is_guarded_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(guarded_names); i++)
        if (text_equal(name, guarded_names[i]))
            return true;
    return false;
}

/* The first generation has no way to lift a guard, so a root that lies in one is not writable. */
static int hold_roots_within(struct builder *builder, const char *base, const char *text)
{
    struct rule rule = { .level = LEVEL_READ, .origin = ORIGIN_USER, .kind = RULE_PIN, .source = "Codex's guard" };
    const string_list *roots = &builder->settings->codex.yielding_roots;
    struct resolved guarded;

    if (!roots->count || builder_try_resolve(builder, base, text, &guarded) < 0)
        return 0;
    EACH(root, *roots) {
        struct resolved where = { .path = *root, .type = FILE_ABSENT };
        if (path_within(*root, guarded.path) && policy_find(builder->policy, *root) &&
            (builder_resolve(builder, "/", *root, &where) < 0 || builder_add(builder, &where, rule) < 0))
            return -1;
    }
    return 0;
}

static int guard(struct builder *builder, const char *base, const char *text)
{
    return builder_guard(builder, base, text) < 0 ? -1 : hold_roots_within(builder, base, text);
}

/* Git keeps spaces around the path and Codex drops them, so both readings are guarded. */
static int guard_git_dir(struct builder *builder, const char *root)
{
    enum { MAX_GITFILE_BYTES = 1 << 20 }; /* Git's own limit. */
    char path[PATH_MAX];
    char *text;

    if (path_join(path, root, ".git") < 0 || fd_load(builder->arena, AT_FDCWD, path, MAX_GITFILE_BYTES, &text) < 0)
        return 0;
    text += strspn(text, SPACES);
    if (!text_starts_with(text, "gitdir:"))
        return 0;
    text += strlen("gitdir:");
    text += *text == ' ';
    size_t length = strlen(text);
    while (length && strchr("\r\n", text[length - 1]))
        text[--length] = '\0';
    if (length && guard(builder, root, text) < 0)
        return -1;

    char *trimmed = arena_strdup(builder->arena, text + strspn(text, SPACES));
    if (!trimmed)
        return error_no_memory(builder->err);
    for (length = strlen(trimmed); length && strchr(SPACES, trimmed[length - 1]);)
        trimmed[--length] = '\0';
    return length && !text_equal(trimmed, text) ? guard(builder, root, trimmed) : 0;
}

static int guard_root(struct builder *builder, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(guarded_names); i++) {
        bool applies = builder->settings->codex.guards_aws || !text_equal(guarded_names[i], ".aws");
        if (applies && guard(builder, root, guarded_names[i]) < 0)
            return -1;
    }
    return guard_git_dir(builder, root);
}

static int note_root(struct builder *builder, string_list *roots, const struct resolved *where)
{
    if (where->type != FILE_DIRECTORY || policy_decide(builder->policy, where->path).level != LEVEL_WRITE)
        return 0;
    return builder_remember(builder, roots, where->path);
}

static int find_roots(struct builder *builder, string_list *roots)
{
    struct resolved where;

    /* Those that cordon chose, where the policy is only one layer. */
    EACH(entry, builder->policy->rules) {
        const struct rule *rule = *entry;
        where = (struct resolved){ .path = rule->path, .type = rule->type };
        if (rule->level == LEVEL_WRITE && rule->origin == ORIGIN_BUILTIN && rule->kind <= RULE_TEMPORARY &&
            note_root(builder, roots, &where) < 0)
            return -1;
    }
    /* From the settings, since a root that a symlink leads to within another root has no rule. */
    EACH(setting, builder->settings->rules) {
        const char *text = setting->text;
        const char *base;
        if (setting->level != LEVEL_WRITE || builder_expand(builder->policy, &base, &text, builder->err) < 0)
            continue;
        base = setting->base && text == setting->text ? setting->base : base;
        if (builder_try_resolve(builder, base, text, &where) == 0 && note_root(builder, roots, &where) < 0)
            return -1;
    }
    return 0;
}

int codex_add_guards(struct builder *builder)
{
    string_list roots = { 0 };

    if (find_roots(builder, &roots) < 0)
        return -1;
    EACH(root, roots)
        if (guard_root(builder, *root) < 0)
            return -1;
    /* Or the deputy would still accept harmless changes to it. */
    EACH(git_dir, builder->git_dirs)
        if (policy_decide(builder->policy, *git_dir).level != LEVEL_WRITE &&
            builder_guard(builder, *git_dir, "config") < 0)
            return -1;
    return 0;
}
