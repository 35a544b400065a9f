/* The rules for package and build caches. */
#include "config/caches/caches.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/caches/store.h"
#include "config/places.h"
#include "system/system.h"

/* Not the tools' settings or programs, which lie beside these. */
static const struct shared_path {
    const char *path, *variable, *beneath_variable;
} shared_paths[] = {
    { ".cache", "XDG_CACHE_HOME", "." },
    { "Library/Caches", NULL, NULL },
    { ".npm", "npm_config_cache", "." },
    { ".cargo/registry", "CARGO_HOME", "registry" },
    { ".cargo/git", "CARGO_HOME", "git" },
    { ".cargo/.package-cache", "CARGO_HOME", ".package-cache" },
    { ".cargo/.package-cache-mutate", "CARGO_HOME", ".package-cache-mutate" },
    { ".cargo/.global-cache", "CARGO_HOME", ".global-cache" },
    { ".cargo/.global-cache-journal", "CARGO_HOME", ".global-cache-journal" },
    { "go/pkg", "GOPATH", "pkg" },
    { ".m2/repository", NULL, NULL },
    { ".m2/wrapper", NULL, NULL },
    { ".ccache", "CCACHE_DIR", "." },
    { NULL, "GOMODCACHE", "." },
    { NULL, "GOCACHE", "." },
    { NULL, "PIP_CACHE_DIR", "." },
    { NULL, "UV_CACHE_DIR", "." },
    { NULL, "YARN_CACHE_FOLDER", "." },
};

static enum caches_setting setting_in_force(const struct settings *settings)
{
    if (settings->mode != MODE_WORKSPACE_WRITE || settings->codex.is_helper)
        return CACHES_OFF;
    if (settings->caches == CACHES_SHARED && settings->strict)
        return CACHES_OFF;
    if (settings->caches != CACHES_DEFAULT)
        return settings->caches;
    /* Each of these is a full account of what the command gets. */
    bool is_exact =
        settings->strict || settings->only_named_roots || settings->clear_env || settings->codex.is_in_force;
    return is_exact || system_traits.has_drives ? CACHES_OFF : CACHES_PRIVATE;
}

static bool find_shared(struct builder *builder, const struct shared_path *shared, struct resolved *out)
{
    const string_list *homes = &builder->policy->homes;
    const char *moved = shared->variable ? getenv(shared->variable) : NULL;
    char path[PATH_MAX];

    if (shared->path && text_starts_with(shared->path, "Library/") && !system_traits.has_library)
        return false;
    if (moved && *moved == '/' ? path_join(path, moved, shared->beneath_variable) < 0
                               : !shared->path || !homes->count || path_join(path, homes->items[0], shared->path) < 0)
        return false;
    return builder_try_resolve(builder, "/", path, out) == 0 && !builder_planted_link(builder, out) &&
           !policy_is_too_wide(builder->policy, out->path);
}

int caches_note_plantable(struct builder *builder)
{
    struct resolved where;

    for (size_t i = 0; builder->settings->caches == CACHES_SHARED && i < COUNT_OF(shared_paths); i++)
        if (find_shared(builder, &shared_paths[i], &where) && builder_note_plantable(builder, where.path) < 0)
            return -1;
    return 0;
}

static int add_shared(struct builder *builder)
{
    struct rule rule = { .level = LEVEL_WRITE, .source = "shared caches", .may_lapse = true };
    struct resolved where;

    for (size_t i = 0; i < COUNT_OF(shared_paths); i++) {
        if (!find_shared(builder, &shared_paths[i], &where))
            continue;
        struct verdict now = policy_decide(builder->policy, where.path);
        if (now.level == LEVEL_READ && now.rule->kind == RULE_PLAIN &&
            !builder_users_objection(builder->policy, where.path) && builder_add(builder, &where, rule) < 0)
            return -1;
    }
    return 0;
}

/* Whether this is a command of another cordon, which has made the entry and hidden the rest of the store. */
static bool is_sent_to(const char *directory)
{
    const char *outer = getenv("XDG_CACHE_HOME");
    return outer && path_within(outer, directory);
}

/* Inside a writable tree, Landlock would have to trap every open to hide it. It is a guard there all the same. */
static int hide_store(struct builder *builder, const struct resolved *store)
{
    struct rule rule = { .level = LEVEL_HIDE, .kind = RULE_SECRET, .source = "other workspaces' caches" };

    if (store->type != FILE_DIRECTORY || is_sent_to(store->path) ||
        policy_decide(builder->policy, store->path).level == LEVEL_HIDE)
        return 0;
    EACH(other, builder->policy->rules)
        if ((*other)->level == LEVEL_WRITE && !(*other)->pattern && path_within(store->path, (*other)->path))
            return 0;
    return builder_add_protection(builder, store, rule);
}

/* Neither a home that is absent, nor another user's under sudo, gets a directory. */
static bool may_make_entry(const struct builder *builder, const struct resolved *store)
{
    const char *state = getenv("XDG_STATE_HOME");
    char existing[PATH_MAX];
    struct stat status;

    path_copy(existing, store->path);
    for (size_t i = 0; i < store->missing; i++)
        path_pop(existing);
    errno = EACCES;
    if (is_sent_to(store->path) || stat(existing, &status) < 0 || status.st_uid != geteuid())
        return false;
    errno = ENOENT;
    return !store->missing || (state && *state == '/') ||
           (builder->policy->homes.count && file_type_at(AT_FDCWD, builder->policy->homes.items[0]) == FILE_DIRECTORY);
}

static int make_entry(const struct builder *builder, const struct resolved *store, const char *entry)
{
    const char *owner = caches_owner(builder->policy);
    char found[PATH_MAX];

    if (caches_read_owner(entry, found) == 0 ? text_equal(found, owner) : is_sent_to(entry))
        return 0;
    return may_make_entry(builder, store) ? caches_make_entry(entry, owner) : -1;
}

static int add_directory(struct builder *builder, const char *path, enum level level)
{
    struct rule rule = { .level = level, .source = "caches" };

    if (builder_note_plantable(builder, path) < 0)
        return -1;
    return builder_add(builder, &(struct resolved){ .path = path, .type = FILE_DIRECTORY }, rule);
}

/* Gives the workspace's directory, or NULL with the error filled in. */
static const char *find_private(struct builder *builder, struct resolved *store)
{
    const char *entry = caches_entry(builder->arena, store->path, caches_owner(builder->policy));
    const char *files = entry ? arena_printf(builder->arena, "%s/" CACHES_FILES, entry) : NULL;
    const struct link *link = builder_planted_link(builder, store);
    const struct rule *objection = files ? builder_users_objection(builder->policy, files) : NULL;

    if (!files)
        (void)error_no_memory(builder->err);
    else if (link)
        builder_refuse_link(builder, link, store, "the directory for caches");
    else if (objection)
        error_format(builder->err, CORDON_E_CACHES, 0, "%s covers the caches in %s; drop it, or pass --caches off",
                     objection->source, files);
    else if (builder->is_for_run && (make_entry(builder, store, entry) < 0 || caches_make_files(files) < 0))
        error_format(builder->err, CORDON_E_CACHES, errno, "cannot make %s", files);
    else
        return files;
    return NULL;
}

/* A checkout has caches of its own, or what it did would outlast its being discarded. */
static int add_for_checkout(struct builder *builder, const char *store)
{
    struct caches *caches = &builder->policy->caches;
    const char *entry = caches_entry(builder->arena, store, builder->settings->checkout_root);
    const char *files = entry ? arena_printf(builder->arena, "%s/" CACHES_FILES, entry) : NULL;
    char owner[PATH_MAX];
    struct resolved own;

    if (builder_resolve(builder, "/", builder->settings->checkout_directory, &own) < 0)
        return -1;
    own.path = arena_printf(builder->arena, "%s/caches", own.path);
    if (!files || !own.path)
        return error_no_memory(builder->err);
    if (builder_users_objection(builder->policy, own.path))
        return 0;
    if (builder->is_for_run && caches_make_files(own.path) < 0)
        return error_from_errno(builder->err, CORDON_E_CACHES, "cannot make %s", own.path);
    caches->own = own.path;
    if (caches_read_owner(entry, owner) == 0 && text_equal(owner, builder->settings->checkout_root) &&
        !builder_users_objection(builder->policy, files) &&
        (builder->is_for_run ? caches_mend_files(files) : file_type_at(AT_FDCWD, files) == FILE_DIRECTORY))
        caches->inherited = files;
    return 0;
}

/* The first run makes directories that earlier rules found absent. */
static void note_made(const struct policy *policy, struct resolved *store)
{
    EACH(entry, policy->rules) {
        struct rule *rule = (struct rule *)*entry;
        if (rule->type == FILE_ABSENT && path_within(store->path, rule->path)) {
            rule->type = FILE_DIRECTORY;
            rule->missing = 0;
        }
    }
    store->type = FILE_DIRECTORY;
    store->missing = 0;
}

static int add_private(struct builder *builder, struct resolved *store)
{
    struct caches *caches = &builder->policy->caches;

    if (builder->settings->checkout_directory)
        return add_for_checkout(builder, store->path);
    caches->own = find_private(builder, store);
    if (caches->own)
        note_made(builder->policy, store);
    /* Without caches a command only has less, so the default is no reason to refuse it. */
    else if (builder->settings->caches == CACHES_PRIVATE || builder->err->code == CORDON_E_MEMORY)
        return -1;
    return 0;
}

int caches_add(struct builder *builder)
{
    enum caches_setting setting = setting_in_force(builder->settings);
    const struct caches *caches = &builder->policy->caches;
    const char *spelling = places_state_file(builder->arena, CACHES_STORE);
    struct resolved store;

    if (builder->settings->codex.is_helper)
        return 0;
    if (setting == CACHES_PRIVATE && system_traits.has_drives)
        return error_set(builder->err, CORDON_E_CACHES,
                         "private caches need symlinks, so %s has none; pass --caches off or --caches shared",
                         system_traits.name);
    if (setting == CACHES_SHARED && add_shared(builder) < 0)
        return -1;
    if (!spelling || builder_try_resolve(builder, "/", spelling, &store) < 0) {
        if (setting != CACHES_PRIVATE || builder->settings->caches != CACHES_PRIVATE)
            return 0;
        return error_set(builder->err, CORDON_E_CACHES,
                         "there is no place for private caches; set HOME or XDG_STATE_HOME, or pass --caches off");
    }
    if ((setting == CACHES_PRIVATE && add_private(builder, &store) < 0) || hide_store(builder, &store) < 0 ||
        (caches->inherited && add_directory(builder, caches->inherited, LEVEL_READ) < 0))
        return -1;
    return caches->own ? add_directory(builder, caches->own, LEVEL_WRITE) : 0;
}
