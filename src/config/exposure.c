/* What a confined command could have changed, for programs that cordon runs unconfined. */
#include "config/exposure.h"

#include <string.h>

#include "base/path.h"
#include "base/resolve.h"
#include "base/text.h"
#include "config/repository.h"
#include "system/system.h"

/* Not only what is writable now: a repository can protect what it ships. */
static bool is_exposed(const struct policy *policy, const char *path)
{
    struct verdict verdict = policy_decide(policy, path);
    char root[PATH_MAX];

    if (policy_is_plantable(policy, path))
        return true;
    for (path_copy(root, policy->workspace); !policy_is_too_wide(policy, root); path_pop(root))
        if (path_within(path, root) && repository_may_have(root, ".git"))
            return true;
    return verdict.level == LEVEL_WRITE && !rule_is_system(verdict.rule);
}

bool exposure_of_path(const struct policy *policy, const char *path)
{
    struct resolved where;

    if (resolve_path(policy->arena, "/", path, &where) < 0)
        return true;
    EACH(link, where.links)
        if (is_exposed(policy, link->path))
            return true;
    return is_exposed(policy, where.path);
}

/* What begins with two slashes is the rest of a URL. */
static bool is_absolute(const char *part)
{
    char buffer[PATH_MAX];
    const char *path = system_import_path(part, buffer);

    return path && *path == '/' && !text_starts_with(part, "//");
}

/* Where the path starts in "/a", "-I/a", "--require=/a" or "//" of "file:///a"; or NULL, as for "a/b". */
static const char *path_in(const char *word)
{
    const char *slash = strchr(word, '/');

    if (is_absolute(word))
        return word;
    if (text_starts_with(word, "///"))
        return word + 2;
    return slash && is_absolute(slash) && (*word == '-' || strchr("=\"',@", slash[slash == word ? 0 : -1])) ? slash
                                                                                                            : NULL;
}

static bool is_exposed_at(const struct policy *policy, const char *start, size_t length)
{
    const char *word = arena_strndup(policy->arena, start, length);
    const char *path = word ? path_in(word) : NULL;

    return !word || (path && exposure_of_path(policy, path));
}

/* LD_PRELOAD and many tools' options are lists of words, and a path may also have spaces or end in a quote. */
static bool has_exposed_word(const struct policy *policy, const char *part)
{
    for (; *part; part += strcspn(part, " "), part += strspn(part, " ")) {
        size_t length = strcspn(part, " ");
        size_t lead = strcspn(part, " /\\");
        size_t unquoted = lead + strcspn(part + lead, " \"'");
        if (lead == length)
            continue;
        if (is_exposed_at(policy, part, strlen(part)) || (part[length] && is_exposed_at(policy, part, length)) ||
            (unquoted < length && is_exposed_at(policy, part, unquoted)))
            return true;
    }
    return false;
}

const char *exposure_filter_variable(const struct policy *policy, const char *entry)
{
    size_t name_length = strcspn(entry, "=");
    char *rest = arena_strdup(policy->arena, entry + name_length + !!entry[name_length]);
    AUTO_TEXT struct text kept = { .failed = !rest };
    const char separator[] = { system_traits.list_separator, '\0' };
    size_t count = 0;

    text_printf(&kept, "%.*s=", (int)name_length, entry);
    for (const char *part; (part = strsep(&rest, separator));)
        if (!has_exposed_word(policy, part))
            text_printf(&kept, "%s%s", count++ ? separator : "", part);
    return kept.failed ? NULL : count ? arena_strdup(policy->arena, kept.bytes) : "";
}
