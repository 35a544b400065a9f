/* What the parts of src/config share while they put a policy together. */
#include "config/builder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "config/places.h"
#include "config/repository.h"
#include "system/system.h"

static const struct rule guard_rule = { .level = LEVEL_READ, .kind = RULE_GUARD, .source = "guard" };

int builder_remember(struct builder *builder, string_list *list, const char *text)
{
    return string_list_add(builder->arena, list, text) < 0 ? error_no_memory(builder->err) : 0;
}

/* Some systems mount the disk a second time: WSL, NixOS without lasting state, Silverblue, and toolbox containers. */
static int find_aliases(struct builder *builder)
{
    static const char *const prefixes[] = {
        "/mnt/wslg/distro",
        "/persist",
        "/nix/persist",
        "/sysroot/ostree/deploy/fedora",
        "/sysroot/ostree/deploy/default",
        "/run/host",
    };
    string_list *homes = &builder->policy->homes;
    struct resolved alias;
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (path_join(path, prefixes[i], homes->items[0] + 1) == 0 && file_type_at(AT_FDCWD, path) == FILE_DIRECTORY &&
            builder_try_resolve(builder, "/", path, &alias) == 0 && builder_remember(builder, homes, alias.path) < 0)
            return -1;
    return 0;
}

/* $HOME comes first, but ssh and others look in the account's home whatever $HOME says. */
static int find_homes(struct builder *builder)
{
    const char *spellings[] = { getenv("HOME"), places_account_home(builder->arena) };
    string_list *homes = &builder->policy->homes;

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct resolved home;
        if (!spellings[i] || spellings[i][0] != '/' || (homes->count && text_equal(homes->items[0], spellings[i])))
            continue;
        if (builder_resolve(builder, "/", spellings[i], &home) < 0)
            return -1;
        if (homes->count && (home.type != FILE_DIRECTORY || text_equal(homes->items[0], home.path)))
            continue;
        if (builder_remember(builder, homes, home.path) < 0)
            return -1;
    }
    return homes->count ? find_aliases(builder) : 0;
}

static int find_plantable(struct builder *builder)
{
    const char *trees[] = { places_shared_temporary(), system_traits.has_drives ? NULL : "/dev/shm", getenv("TMPDIR") };
    const struct policy *policy = builder->policy;

    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        struct resolved tree;
        if (!trees[i] || trees[i][0] != '/' || builder_try_resolve(builder, "/", trees[i], &tree) < 0)
            continue;
        if (text_equal(trees[i], "/tmp") || !policy_is_too_wide(policy, tree.path))
            if (!builder_planted_link(builder, &tree) && builder_note_plantable(builder, tree.path) < 0)
                return -1;
    }
    return policy_is_too_wide(policy, policy->cwd) ? 0 : builder_note_plantable(builder, policy->cwd);
}

static int find_hosts(struct builder *builder)
{
    const struct settings *settings = builder->settings;
    struct policy *policy = builder->policy;

    if (policy->network)
        return 0;
    policy->hosts = settings_share(settings).hosts;
    if (!policy->hosts.allowed.count && !policy->hosts.pins.count && !settings->ask && !settings->ask_command &&
        !settings->may_be_granted_hosts)
        return 0;
    policy->upstreams = arena_alloc(builder->arena, sizeof *policy->upstreams);
    if (!policy->upstreams ||
        upstreams_read(builder->arena, settings->inherited_env ? settings->inherited_env : environ, &policy->hosts,
                       policy->upstreams) < 0)
        return error_no_memory(builder->err);
    return 0;
}

static struct policy *full_access_policy(struct arena *arena, const char *file)
{
    const char *name = mode_name(MODE_FULL_ACCESS);
    const char *source = file ? arena_printf(arena, "%s in %s", name, file) : name;
    struct policy *policy = source ? policy_new(arena, LEVEL_WRITE, source) : NULL;

    if (policy)
        ((struct rule *)policy->root->rule)->file = file;
    return policy;
}

int builder_start(struct builder *builder)
{
    const struct settings *settings = builder->settings;
    bool full_access = settings->mode == MODE_FULL_ACCESS;
    char cwd[PATH_MAX];

    if (settings->cwd ? path_copy(cwd, settings->cwd) < 0 : !getcwd(cwd, sizeof cwd))
        return error_from_errno(builder->err, CORDON_E_CWD, "cannot find the working directory");
    if (full_access)
        builder->policy = full_access_policy(builder->arena, settings->has_mode ? NULL : settings->set_by.mode);
    else if (settings->strict)
        builder->policy = policy_new(builder->arena, LEVEL_HIDE, "--strict");
    else
        builder->policy = policy_new(builder->arena, LEVEL_READ, "default");

    struct policy *policy = builder->policy;
    if (!policy)
        return error_no_memory(builder->err);
    policy->cwd = arena_strdup(builder->arena, cwd);
    if (!policy->cwd)
        return error_no_memory(builder->err);
    policy->mode = settings->mode;
    policy->is_on_overlay = settings->is_on_overlay;
    policy->strict = settings->strict && !full_access;
    policy->network = full_access || settings->network == NETWORK_ON;
    return find_hosts(builder) < 0 || find_homes(builder) < 0 ? -1 : find_plantable(builder);
}

int builder_expand(const struct policy *policy, const char **base, const char **text, struct cordon_error *err)
{
    const char *typed = places_import(policy->arena, *text);

    *base = policy->cwd;
    if (!typed)
        return places_fail(*text, err);
    *text = typed;
    if (!*typed)
        return error_set(err, CORDON_E_PATH, "a path is empty; check for a variable that is not set");
    if (typed[0] != '~')
        return 0;
    if (typed[1] && typed[1] != '/')
        return error_set(err, CORDON_E_PATH, "%s: only ~ and ~/ are expanded; write the path out, or start it with ./",
                         typed);
    if (!policy->homes.count)
        return error_set(err, CORDON_E_PATH, "%s: there is no home directory; set HOME", typed);
    *base = policy->homes.items[0];
    *text = typed + 1 + strspn(typed + 1, "/");
    return 0;
}

int builder_try_resolve(struct builder *builder, const char *base, const char *text, struct resolved *out)
{
    return resolve_path_among(builder->arena, &builder->known, base, text, out);
}

int builder_resolve(struct builder *builder, const char *base, const char *text, struct resolved *out)
{
    if (builder_try_resolve(builder, base, text, out) < 0)
        return error_from_errno(builder->err, CORDON_E_PATH, "cannot resolve %s", text);
    return 0;
}

int builder_note_repositories(struct builder *builder, const struct resolved *where)
{
    char root[PATH_MAX];

    EACH(link, where->links) {
        for (path_copy(root, link->path), path_pop(root); !policy_is_too_wide(builder->policy, root); path_pop(root))
            if (repository_may_have(root, ".git") &&
                builder_note_plantable(builder, arena_strdup(builder->arena, root)) < 0)
                return -1;
    }
    return 0;
}

int builder_resolve_typed(struct builder *builder, const char *text, struct resolved *out)
{
    const char *base;

    if (builder_expand(builder->policy, &base, &text, builder->err) < 0 ||
        builder_resolve(builder, base, text, out) < 0)
        return -1;
    return builder_note_repositories(builder, out);
}

int builder_add(struct builder *builder, const struct resolved *where, struct rule rule)
{
    rule.path = where->path;
    rule.type = where->type;
    rule.missing = where->missing;
    return !rule.path || policy_add(builder->policy, &rule) < 0 ? error_no_memory(builder->err) : 0;
}

/* No rule of the user's opens a locked directory, since nobody has seen what must be protected in it. */
static int pin(struct builder *builder, const char *path, enum file_type type, const struct rule *protection)
{
    bool is_users = protection->origin == ORIGIN_USER;
    struct rule rule = {
        .level = LEVEL_READ,
        .origin = protection->origin,
        .kind = is_users ? RULE_PIN : RULE_GUARD,
        .source = is_users ? protection->source : "guard",
        .file = protection->file,
        .is_dominant = type == FILE_DIRECTORY,
    };
    return builder_add(builder, &(struct resolved){ .path = path, .type = type }, rule);
}

static int pin_links(struct builder *builder, const struct resolved *where, const struct rule *protection)
{
    EACH(link, where->links)
        if (pin(builder, link->path, FILE_SYMLINK, protection) < 0)
            return -1;
    return 0;
}

int builder_add_protection(struct builder *builder, const struct resolved *where, struct rule rule)
{
    const char *locked = where->locked_length ? locks_note(builder, where->path, where->locked_length) : NULL;

    /* Or one command could lock a directory so that what is in it looks absent, and the next unlock it. */
    if (where->locked_length && pin(builder, locked, FILE_DIRECTORY, &rule) < 0)
        return -1;
    return pin_links(builder, where, &rule) < 0 ? -1 : builder_add(builder, where, rule);
}

static int protect(struct builder *builder, const char *base, const char *text, struct rule rule,
                   struct resolved *where)
{
    if (builder_try_resolve(builder, base, text, where) < 0) {
        where->type = FILE_ABSENT;
        /* The kernel could not follow it either. */
        if (errno == ELOOP || where->name_is_too_long)
            return pin_links(builder, where, &rule);
        return error_from_errno(builder->err, CORDON_E_PATH, "cannot resolve %s in %s", text, base);
    }
    /* People switch a file off by linking it to /dev/null, and a hostile link could pull the host's /dev/pts in. */
    const struct rule *around = policy_decide(builder->policy, where->path).rule;
    bool is_ordinary_file =
        around->kind == RULE_SHARED_MEMORY && !where->links.count && !text_equal(around->path, where->path);
    if (rule_is_system(around) && !is_ordinary_file) {
        where->type = FILE_ABSENT;
        return pin_links(builder, where, &rule);
    }
    return builder_add_protection(builder, where, rule);
}

/* A hook, or an agent's settings, is often a symlink to a file that is kept elsewhere. */
static int protect_link_targets(struct builder *builder, const char *directory, struct rule rule)
{
    enum { MAX_LINKS = 1000 };
    AUTO_DIR struct dir dir;
    struct resolved where;

    dir_open(&dir, AT_FDCWD, directory);
    for (int links = 0; dir_next(&dir);) {
        if (dir.type != FILE_SYMLINK)
            continue;
        if (++links > MAX_LINKS)
            return error_set(builder->err, CORDON_E_SYMLINK,
                             "%s holds more than %d symlinks, which is too many to guard where they lead; remove some",
                             directory, MAX_LINKS);
        if (protect(builder, directory, dir.name, rule, &where) < 0)
            return -1;
    }
    return 0;
}

int builder_protect(struct builder *builder, const char *base, const char *text, struct rule rule)
{
    struct resolved where;

    if (protect(builder, base, text, rule, &where) < 0)
        return -1;
    return where.type == FILE_DIRECTORY ? protect_link_targets(builder, where.path, rule) : 0;
}

int builder_guard(struct builder *builder, const char *base, const char *text)
{
    return builder_protect(builder, base, text, guard_rule);
}

int builder_guard_cache(struct builder *builder, const char *base, const char *text)
{
    struct resolved where;
    return protect(builder, base, text, guard_rule, &where);
}

int builder_show_links(struct builder *builder, const struct resolved *where)
{
    EACH(link, where->links)
        if (policy_show_link(builder->policy, link->path, link->target) < 0)
            return error_no_memory(builder->err);
    return 0;
}

static int add_way(struct builder *builder, struct way way)
{
    struct way *added = LIST_ADD(builder->arena, builder->policy->ways);

    if (!added)
        return error_no_memory(builder->err);
    *added = way;
    return 0;
}

int builder_note_way(struct builder *builder, const struct resolved *where, const char *pattern)
{
    EACH(link, where->links)
        if (add_way(builder, (struct way){ link->path, NULL }) < 0)
            return -1;
    return where->path ? add_way(builder, (struct way){ where->path, pattern }) : 0;
}

int builder_blame(struct builder *builder, const struct rule_setting *setting)
{
    struct cordon_error *err = builder->err;

    if (setting->file && !strstr(err->message, setting->file))
        error_format(err, err->code, 0, "%s: %s", setting->file, err->message);
    return -1;
}

const struct rule *builder_users_objection(const struct policy *policy, const char *path)
{
    const struct rule *denial = policy_users_denial(policy, path);
    const struct rule *nearest = NULL;

    EACH(rule, policy->rules)
        if ((*rule)->origin == ORIGIN_USER && !(*rule)->pattern && !(*rule)->unhides &&
            path_within(path, (*rule)->path) && (!nearest || path_within((*rule)->path, nearest->path)))
            nearest = *rule;
    return denial ? denial : nearest && nearest->level != LEVEL_WRITE ? nearest : NULL;
}

int builder_note_plantable(struct builder *builder, const char *tree)
{
    return builder_remember(builder, &builder->policy->plantable, tree);
}

const struct link *builder_planted_link(const struct builder *builder, const struct resolved *where)
{
    EACH(link, where->links)
        if (policy_is_plantable(builder->policy, link->path))
            return link;
    return NULL;
}

const struct link *builder_escaping_link(const struct builder *builder, const struct resolved *where)
{
    EACH(link, where->links)
        EACH(tree, builder->policy->plantable)
            if (path_within(link->path, *tree) && !path_within(where->path, *tree))
                return link;
    return NULL;
}

int builder_refuse_link(struct builder *builder, const struct link *link, const struct resolved *where,
                        const char *source)
{
    return error_set(builder->err, CORDON_E_SYMLINK,
                     "%s leads through the symlink %s, which a confined command could have made; "
                     "if you mean %s, name that",
                     source, link->path, where->path);
}
