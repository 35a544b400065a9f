/* The configuration and the mode that a top-level agent shares with its descendants. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "broker/agent.h"
#include "config/places.h"

/* Each call has its own working directory, which must not change what the options mean. */
static int anchor(struct family *family, struct settings *settings, struct cordon_error *err)
{
    const char *shells = getenv("PWD"); /* It keeps the links that `cd` followed, for the policy to judge. */
    char cwd[PATH_MAX];
    char resolved[PATH_MAX];

    if (!getcwd(cwd, sizeof cwd))
        return error_from_errno(err, CORDON_E_CWD, "cannot find the working directory");
    if (!settings->workspace)
        settings->workspace =
            shells && *shells == '/' && realpath(shells, resolved) && text_equal(resolved, cwd) ? shells : cwd;
    settings->workspace = places_anchor(&family->arena, cwd, settings->workspace);
    return settings->workspace && settings_anchor(&family->arena, settings, arena_strdup(&family->arena, cwd)) == 0
               ? 0
               : error_no_memory(err);
}

static int load(struct family *family, const struct settings *options, const struct extra_config *extra,
                struct settings *out, struct cordon_error *err)
{
    *out = settings_share(options);
    if (config_load(&family->arena, extra, out, err) < 0 ||
        (!family->workspace && config_find_workspace(&family->arena, out, &family->workspace, err) < 0) ||
        anchor(family, out, err) < 0)
        return -1;
    if (file_type_at(AT_FDCWD, family->workspace) != FILE_DIRECTORY)
        return error_set(err, CORDON_E_WORKSPACE, "the workspace %s is not a directory; name one that exists",
                         family->workspace);
    out->wants_plain_errors = true;
    return 0;
}

/* What a file allows comes back with the mode. */
static void suspend_writes(struct family *family)
{
    rule_settings *lists[] = { &family->settings.rules, &family->child_settings.rules, &family->decided };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH(rule, *lists[i])
            rule->traits |= rule->level == LEVEL_WRITE ? TRAIT_ROOT : 0;
}

int family_load(struct family *family, const struct settings *options, const struct extra_config *extra,
                struct cordon_error *err)
{
    struct settings own, childs;

    if (load(family, options, extra, &own, err) < 0)
        return -1;
    childs = own;
    if (extra && extra->pi.is_wanted && own.confines_children) {
        struct extra_config for_child = *extra;
        for_child.pi.is_child = true;
        if (load(family, options, &for_child, &childs, err) < 0)
            return -1;
    }
    if (family->mode_is_switched)
        own.mode = childs.mode = family->settings.mode;
    family->settings = own;
    family->child_settings = childs;
    if (family->writes_are_suspended && own.mode == MODE_READ_ONLY)
        suspend_writes(family);
    return 0;
}

bool family_switch_mode(struct family *family, enum mode mode)
{
    bool narrows = mode_is_wider(family->settings.mode, mode) || mode_is_wider(family->child_settings.mode, mode);
    size_t kept = 0;

    family->settings.mode = family->child_settings.mode = mode;
    family->mode_is_switched = true;
    if (!narrows || mode != MODE_READ_ONLY)
        return narrows;
    /* Who switches to read-only means all writing. */
    EACH(rule, family->decided)
        if (rule->level != LEVEL_WRITE || rule->file)
            family->decided.items[kept++] = *rule;
    family->decided.count = kept;
    family->writes_are_suspended = true;
    suspend_writes(family);
    return true;
}

void family_free(struct family *family)
{
    if (!family)
        return;
    dialogue_free(&family->dialogue);
    arena_free(&family->arena);
    free(family);
}
