/* Puts the policy together: the mode's rules, the user's, then the built-in protections. */
#include "config/config.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/doubt.h"
#include "base/path.h"
#include "base/text.h"
#include "config/access/access.h"
#include "config/builder.h"
#include "config/caches/caches.h"
#include "config/locate.h"
#include "config/places.h"
#include "config/repository.h"
#include "config/ssh/ssh.h"
#include "system/system.h"

/* A planted link may only lead to where its planter could write anyway. */
static int resolve_workspace(struct builder *builder, struct resolved *out)
{
    const char *typed = builder->settings->workspace;
    const char *shells = getenv("PWD"); /* It keeps the links that `cd` followed. */
    const char *cwd = builder->policy->cwd;

    if (typed && builder_resolve_typed(builder, typed, out) < 0)
        return -1;
    if (!typed && (!shells || *shells != '/' || text_equal(shells, cwd) ||
                   builder_resolve_typed(builder, shells, out) < 0 || !text_equal(out->path, cwd)))
        *out = (struct resolved){ .path = cwd, .type = FILE_DIRECTORY };

    const struct link *link = builder->policy->mode == MODE_FULL_ACCESS ? NULL : builder_escaping_link(builder, out);
    return link ? builder_refuse_link(builder, link, out,
                                      typed ? "--workspace" : "the working directory, as --workspace,")
                : 0;
}

static int add_workspace(struct builder *builder)
{
    struct policy *policy = builder->policy;
    struct resolved where;

    if (resolve_workspace(builder, &where) < 0)
        return -1;
    if (where.type != FILE_DIRECTORY)
        return error_set(builder->err, CORDON_E_WORKSPACE,
                         "the workspace %s %s; give --workspace an existing directory", where.path,
                         where.type == FILE_ABSENT ? "does not exist" : "is not a directory");
    policy->workspace = where.path;
    if (builder_note_way(builder, &(struct resolved){ .links = where.links }, NULL) < 0)
        return -1;
    if (policy->mode == MODE_FULL_ACCESS)
        return 0;
    if (policy_is_too_wide(policy, where.path)) {
        if (policy->mode == MODE_READ_ONLY || builder->settings->only_named_roots)
            return 0;
        return error_set(builder->err, CORDON_E_WORKSPACE_WIDE,
                         "the workspace %s is or holds the home directory, which is never writable by default; "
                         "change to a project's directory, name one with --workspace, or use --mode read-only",
                         where.path);
    }
    if (builder_note_plantable(builder, where.path) < 0 || builder_show_links(builder, &where) < 0)
        return -1;
    if ((policy->mode == MODE_READ_ONLY && !policy->strict) || builder->settings->only_named_roots)
        return 0;
    struct rule rule = { .level = policy->mode == MODE_READ_ONLY ? LEVEL_READ : LEVEL_WRITE, .source = "workspace" };
    return builder_add(builder, &where, rule);
}

/* Gives the directory that `text` names if it may be a temporary one, else a NULL path. */
static struct resolved temporary_directory(struct builder *builder, const char *text)
{
    struct resolved where;

    if (!text || *text != '/' || builder_try_resolve(builder, "/", text, &where) < 0 || where.type != FILE_DIRECTORY)
        return (struct resolved){ 0 };
    if (text_equal(text, "/tmp"))
        return where;
    if (policy_is_too_wide(builder->policy, where.path) || builder_escaping_link(builder, &where))
        return (struct resolved){ 0 };
    return where;
}

static int add_shared_temporary(struct builder *builder)
{
    struct resolved tmp = temporary_directory(builder, places_shared_temporary());
    struct resolved tmpdir = temporary_directory(builder, getenv("TMPDIR"));
    const char *name = system_traits.has_drives ? "%TEMP%" : "$TMPDIR";

    if (tmpdir.path && builder_add(builder, &tmpdir,
                                   (struct rule){ .level = LEVEL_WRITE, .kind = RULE_TEMPORARY, .source = name }) < 0)
        return -1;
    if (!tmp.path)
        return 0;
    EACH(home, builder->policy->homes) {
        struct resolved where = { .path = *home, .type = file_type_at(AT_FDCWD, *home) };
        if (where.type == FILE_DIRECTORY && path_within(*home, tmp.path) && !text_equal(*home, tmp.path) &&
            builder_add(builder, &where, (struct rule){ .level = LEVEL_READ, .source = "home directory" }) < 0)
            return -1;
    }
    return builder_add(builder, &tmp,
                       (struct rule){ .level = LEVEL_WRITE, .kind = RULE_TEMPORARY, .source = "temporary directory" });
}

/* Only names the directories: the back end makes them. */
static int add_scratch(struct builder *builder)
{
    static const char *const parts[] = { "home", "tmp" };
    struct rule rule = { .level = LEVEL_WRITE, .kind = RULE_SCRATCH, .source = "private directory" };
    const char *parent = temporary_directory(builder, getenv("TMPDIR")).path;
    uint64_t random;

    if (!parent)
        parent = temporary_directory(builder, places_shared_temporary()).path;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_from_errno(builder->err, CORDON_E_SCRATCH, "cannot choose a name for the private directories");
    const char *scratch =
        arena_printf(builder->arena, "%s/cordon-%012llx", parent ? parent : "/tmp", (unsigned long long)(random >> 16));
    builder->policy->scratch = scratch;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *path = scratch ? arena_printf(builder->arena, "%s/%s", scratch, parts[i]) : NULL;
        if (builder_add(builder, &(struct resolved){ .path = path, .type = FILE_DIRECTORY }, rule) < 0)
            return -1;
    }
    return 0;
}

/* A command that could rewrite the report, the configuration or a program that is asked could approve itself. */
static int guard_own_files(struct builder *builder)
{
    const struct settings *settings = builder->settings;
    char link[PATH_MAX];
    const char *report = !settings->has_report_fd                                 ? settings->report_path
                         : system_descriptor_path(settings->report_fd, link) == 0 ? link
                                                                                  : NULL;
    struct rule seal = { .level = LEVEL_READ, .kind = RULE_GUARD, .source = "guard", .is_dominant = true };
    struct resolved where;

    EACH(path, settings->guarded)
        if (builder_guard(builder, builder->policy->cwd, *path) < 0)
            return -1;
    EACH(path, settings->sealed)
        if (builder_protect(builder, "/", *path, seal) < 0)
            return -1;
    if (!report || builder_resolve_typed(builder, report, &where) < 0 ||
        (where.type != FILE_REGULAR && !where.locked_length))
        return 0;
    return builder_guard(builder, "/", where.path);
}

/* An approval is for a directory's files, not for the hooks and settings of a project that it belongs to. */
static int guard_approved(struct builder *builder)
{
    if (builder->settings->candidate && builder_remember(builder, &builder->approved, builder->settings->candidate) < 0)
        return -1;
    EACH(path, builder->approved)
        if (git_add_guards(builder, *path) < 0 ||
            (repository_may_have(*path, PROJECT_FILE) && builtin_guard_project(builder, *path) < 0))
            return -1;
    return 0;
}

static int hide_terminal(struct builder *builder, const char *terminal)
{
    struct resolved where = { .path = terminal, .type = FILE_SPECIAL };
    struct rule rule = { .level = LEVEL_HIDE, .kind = RULE_SECRET, .source = "the terminal of --ask" };

    return terminal && path_within(terminal, "/dev/pts") ? builder_add(builder, &where, rule) : 0;
}

static int make_usual_policy(struct builder *builder)
{
    struct settings usual = *builder->settings;
    bool is_needed = false;
    struct policy *policy;

    EACH(rule, usual.rules)
        is_needed |= (rule->traits & TRAIT_CLIPPED) != 0;
    if (!is_needed)
        return 0;
    /* In read-only mode such a rule still shows its path, so it is clipped there too. */
    if (!policy_is_too_wide(builder->policy, builder->policy->workspace))
        usual.mode = MODE_WORKSPACE_WRITE;
    usual.rules = usual.allow_sockets = usual.allow_devices = (rule_settings){ 0 };
    usual.caches = CACHES_OFF;
    usual.only_named_roots = usual.strict = false;
    usual.candidate = NULL;
    if (config_make_policy(builder->arena, &usual, NULL, &policy, builder->err) < 0)
        return -1;
    builder->usual = policy;
    return 0;
}

static int add_confinement(struct builder *builder, const char *terminal)
{
    const struct settings *settings = builder->settings;
    bool has_usual_roots = !settings->only_named_roots;
    linked_rules waiting = { 0 };

    if (builtin_add_system(builder) < 0 || (has_usual_roots && !settings->no_git_root && git_widen(builder) < 0))
        return -1;
    if (settings->strict && add_scratch(builder) < 0)
        return -1;
    if (has_usual_roots && !settings->strict && settings->mode == MODE_WORKSPACE_WRITE &&
        add_shared_temporary(builder) < 0)
        return -1;
    if (caches_note_plantable(builder) < 0 || make_usual_policy(builder) < 0 || rules_add(builder, &waiting) < 0 ||
        (!settings->shows_secrets && builtin_add_secrets(builder) < 0) || builtin_hide_stores(builder) < 0 ||
        builtin_add_guards(builder) < 0 || git_add_guards(builder, builder->policy->workspace) < 0 ||
        guard_approved(builder) < 0 || guard_own_files(builder) < 0 || hide_terminal(builder, terminal) < 0)
        return -1;
    /* A rule that waited may have made the home directory writable. */
    if (waiting.count && (rules_add_linked(builder, &waiting) < 0 || builtin_guard_startup_files(builder) < 0))
        return -1;
    if ((settings->codex.is_in_force && codex_add_guards(builder) < 0) || agent_profile_add(builder) < 0 ||
        devices_add(builder) < 0)
        return -1;
    return sockets_add(builder) < 0 || ssh_add(builder) < 0 ? -1 : caches_add(builder);
}

static int build(struct builder *builder, const char *terminal, struct policy **out)
{
    unsigned doubts = doubt_count();

    if (builder_start(builder) < 0 || add_workspace(builder) < 0)
        return -1;
    if (builder->settings->mode != MODE_FULL_ACCESS && add_confinement(builder, terminal) < 0)
        return -1;
    if (doubt_check(doubts, builder->err) < 0 || locks_check(builder) < 0)
        return -1;
    policy_seal(builder->policy);
    *out = builder->policy;
    return 0;
}

int config_make_policy(struct arena *arena, const struct settings *settings, const char *terminal, struct policy **out,
                       struct cordon_error *err)
{
    return build(&(struct builder){ .arena = arena, .settings = settings, .err = err }, terminal, out);
}

int config_make_policy_to_run(struct arena *arena, const struct settings *settings, const char *terminal,
                              struct policy **out, struct cordon_error *err)
{
    return build(&(struct builder){ .arena = arena, .settings = settings, .err = err, .is_for_run = true }, terminal,
                 out);
}

int config_resolve(const struct policy *policy, const char *text, const char **out, struct cordon_error *err)
{
    struct builder builder = { .arena = policy->arena, .err = err };
    struct resolved where;
    const char *base;

    if (builder_expand(policy, &base, &text, err) < 0 || builder_resolve(&builder, base, text, &where) < 0)
        return -1;
    *out = where.path;
    return 0;
}

/* Which trees an earlier run could write is not known, so the file itself is never a link, bar /dev/stderr's kind. */
static const struct link *untrusted_report_link(struct builder *builder, const char *text, const struct resolved *where)
{
    const struct link *link = builder_planted_link(builder, where);
    struct resolved other;

    EACH(rule, builder->settings->rules)
        if (!link && where->links.count && rule->level == LEVEL_WRITE &&
            builder_resolve_typed(builder, rule->text, &other) == 0)
            EACH(candidate, where->links)
                link = path_within(candidate->path, other.path) ? candidate : link;
    EACH(candidate, where->links)
        if (text_equal(path_basename(candidate->path), path_basename(text)) && !path_within(candidate->path, "/dev") &&
            !path_within(candidate->path, "/proc"))
            link = candidate;
    return link;
}

int config_open_report(struct arena *arena, const struct settings *settings, int *out_fd, struct cordon_error *err)
{
    struct builder builder = { .arena = arena, .settings = settings, .err = err };
    const char *text = settings->report_path;
    struct resolved where;

    if (builder_start(&builder) < 0 || builder_resolve_typed(&builder, text, &where) < 0)
        return -1;
    /* A fault in the workspace is for the report to tell, so it must not stop the report from being opened. */
    if (where.links.count && add_workspace(&builder) == 0 && git_widen(&builder) < 0)
        return -1;
    const struct link *link = untrusted_report_link(&builder, text, &where);
    if (link)
        return builder_refuse_link(&builder, link, &where, "--report");
    /* /dev/stderr and its kin do not resolve to a path that can be opened. */
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC | (where.links.count ? 0 : O_NOFOLLOW);
    int fd = open(*text == '~' || system_traits.has_drives ? where.path : text, flags, 0666);
    if (fd < 0)
        return error_from_errno(err, CORDON_E_REPORT, "cannot open the report %s", text);
    *out_fd = fd;
    return 0;
}
