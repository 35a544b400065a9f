/*
 * What ssh needs to work while the keys stay hidden. Its files are in $XDG_STATE_HOME/cordon/ssh-1/, where the number
 * is the format's version. Where they cannot be made, ssh runs as it is: that costs convenience, and no protection.
 */
#include "config/ssh/ssh.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "config/builder.h"
#include "config/places.h"

/* ssh's configuration, the shell or PATH would take these for more than a name. */
static bool is_plain(const char *path)
{
    return path && !strpbrk(path, "\"'`\\$%:*?[\n\r");
}

static const char *system_config(void)
{
    static const char *const paths[] = { "/etc/ssh/ssh_config", "/usr/etc/ssh/ssh_config" };

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (access(paths[i], R_OK) == 0)
            return paths[i];
    return NULL;
}

/* ssh goes by the account, not by $HOME. An account that /etc/passwd lacks comes from a directory service. */
static const char *users_directory(struct builder *builder)
{
    const char *home = places_account_home(builder->arena);
    struct resolved where;

    if (!home && builder->policy->homes.count)
        home = builder->policy->homes.items[0];
    const char *path = home && *home == '/' ? arena_printf(builder->arena, "%s/.ssh", home) : NULL;
    return path && builder_try_resolve(builder, "/", path, &where) == 0 ? where.path : NULL;
}

/* Under sudo, root's directories would stand in the way of the user's own cordon. */
static bool is_ours(const struct resolved *where)
{
    char existing[PATH_MAX];
    struct stat status;

    path_copy(existing, where->path);
    for (size_t i = 0; i < where->missing; i++)
        path_pop(existing);
    return !text_equal(existing, "/") && stat(existing, &status) == 0 && status.st_uid == geteuid();
}

/* Where one of the user's files is hidden, nothing could tell which hosts it knows. */
static bool hides_known_hosts(const struct policy *policy, const char *directory)
{
    static const char *const names[] = { "known_hosts", "known_hosts2" };
    struct resolved where;
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (path_join(path, directory, names[i]) < 0 || resolve_path(policy->arena, "/", path, &where) < 0 ||
            (where.type == FILE_REGULAR && policy_decide(policy, where.path).level == LEVEL_HIDE))
            return true;
    return false;
}

/* Commands run what is there, so it must be a place that they can read and never write. */
static const char *find_store(struct builder *builder)
{
    const char *path = places_state_file(builder->arena, "ssh-1");
    struct resolved where;

    if (!path || builder_try_resolve(builder, "/", path, &where) < 0 || builder_planted_link(builder, &where) ||
        !is_ours(&where))
        return NULL;
    struct verdict verdict = policy_decide(builder->policy, where.path);
    return verdict.level == LEVEL_READ && !rule_is_system(verdict.rule) ? where.path : NULL;
}

static bool can_tell_new_hosts(const struct policy *policy, const char *directory)
{
    char users[PATH_MAX];

    return path_join(users, directory, "known_hosts") == 0 && policy_decide(policy, users).level != LEVEL_WRITE &&
           !policy_users_denial(policy, users) && !hides_known_hosts(policy, directory);
}

/* pi-fs-sandbox hides all of ~/.ssh, and has git push all the same. */
static bool trusts_first_key(const struct builder *builder, const char *directory)
{
    char users[PATH_MAX];

    return builder->settings->follows_fs_sandbox && path_join(users, directory, "known_hosts") == 0 &&
           policy_decide(builder->policy, users).level == LEVEL_HIDE;
}

static const char *first_key_settings(struct builder *builder)
{
    const char *path = builder->policy->ssh.known_hosts;

    return path ? arena_printf(builder->arena, "StrictHostKeyChecking accept-new\nUserKnownHostsFile \"%s\"\n", path)
                : "";
}

static int add_known_hosts(struct builder *builder, const char *store)
{
    struct policy *policy = builder->policy;
    const char *path = ssh_find_hosts(builder->arena, store, policy->workspace, builder->is_for_run);
    if (!path)
        return errno == ENOMEM ? error_no_memory(builder->err) : 0;
    bool is_writable = policy->mode == MODE_WORKSPACE_WRITE && !builder_users_objection(policy, path);
    if ((is_writable && builder->is_for_run && ssh_store(path, "", 0600) < 0) ||
        !ssh_has_hosts(path, builder->is_for_run))
        return 0;
    policy->ssh.known_hosts = path;
    return is_writable ? builder_add(builder, &(struct resolved){ .path = path, .type = FILE_REGULAR },
                                     (struct rule){ .level = LEVEL_WRITE, .source = "ssh host keys" })
                       : 0;
}

int ssh_add(struct builder *builder)
{
    struct policy *policy = builder->policy;
    char config[PATH_MAX];

    if ((!policy_is_online(policy) && !policy->hosts.ports.count) || policy->strict ||
        builder->settings->codex.is_helper)
        return 0;
    const char *system = system_config();
    const char *directory = system ? users_directory(builder) : NULL;
    if (!directory || path_join(config, directory, "config") < 0)
        return 0;
    if (ssh_show_includes(builder, config, directory) < 0)
        return -1;

    const char *store = find_store(builder);
    if (!is_plain(store) || !is_plain(directory))
        return 0;
    bool is_trusting = trusts_first_key(builder, directory);
    if ((is_trusting || can_tell_new_hosts(policy, directory)) && add_known_hosts(builder, store) < 0)
        return -1;
    if (!builder->is_for_run)
        return 0;
    const char *first = ssh_copy_config(builder, store, config, directory);
    const char *second = ssh_copy_config(builder, store, system, "/etc/ssh");
    const char *last = is_trusting ? first_key_settings(builder) : "";
    const char *settings = first && second && last ? arena_printf(builder->arena, "%s%s%s", first, second, last) : NULL;
    policy->ssh.programs = settings ? ssh_make_launchers(builder->arena, store, settings, directory) : NULL;
    return 0;
}
