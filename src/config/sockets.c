/* The host's Unix sockets that stay open. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/builder.h"
#include "config/places.h"
#include "system/system.h"

enum { SETTLED_MS = 20 };

/* It is guarded, or a command could put another of the host's sockets under its name. */
static int allow(struct builder *builder, const struct resolved *where)
{
    struct rule rule = { .level = LEVEL_READ, .source = "allowed socket" };
    enum level level = policy_decide(builder->policy, where->path).level;

    if (builder_remember(builder, &builder->policy->sockets, where->path) < 0 || builder_show_links(builder, where) < 0)
        return -1;
    if (level == LEVEL_WRITE)
        return builder_guard(builder, "/", where->path);
    return level == LEVEL_HIDE && where->type == FILE_SPECIAL ? builder_add(builder, where, rule) : 0;
}

/* An earlier command could have done so already. A link or a rename leaves its mark on the change time. */
static bool is_as_its_server_made_it(const char *path)
{
    struct timespec born;
    struct stat status;

    if (lstat(path, &status) < 0 || status.st_nlink != 1 || system_birth_time(AT_FDCWD, path, &born) < 0)
        return false;
    born = born.tv_sec ? born : status.st_mtim;
    /* A server may set the mode just after binding. */
    return (status.st_ctim.tv_sec - born.tv_sec) * 1000 + ((int64_t)status.st_ctim.tv_nsec - born.tv_nsec) / 1000000 <
           SETTLED_MS;
}

static int allow_agent(struct builder *builder)
{
    const char *agent = getenv("SSH_AUTH_SOCK");
    struct resolved where;

    if (!agent || *agent != '/' || builder_try_resolve(builder, "/", agent, &where) < 0 || where.type != FILE_SPECIAL ||
        builder_planted_link(builder, &where) ||
        (policy_is_plantable(builder->policy, where.path) && !is_as_its_server_made_it(where.path)))
        return 0;
    return allow(builder, &where);
}

static int allow_named(struct builder *builder, const struct rule_setting *setting)
{
    const char *path = setting->base ? places_anchor(builder->arena, setting->base, setting->text) : setting->text;
    const char *source =
        setting->source ? setting->source : arena_printf(builder->arena, "--allow-socket %s", setting->text);
    struct resolved where;

    if (!path || !source)
        return error_no_memory(builder->err);
    if (builder_resolve_typed(builder, path, &where) < 0)
        return -1;
    const struct link *link = builder_planted_link(builder, &where);
    if (link)
        return builder_refuse_link(builder, link, &where, source);
    if (where.type != FILE_SPECIAL && where.type != FILE_DIRECTORY)
        return error_set(builder->err, CORDON_E_PATH,
                         "%s: there is no such socket; start its server first, or name its directory", source);
    return builder_note_way(builder, &where, NULL) < 0 ? -1 : allow(builder, &where);
}

int sockets_add(struct builder *builder)
{
    EACH(setting, builder->settings->allow_sockets)
        if (allow_named(builder, setting) < 0)
            return builder_blame(builder, setting);
    return builder->policy->network ? allow_agent(builder) : 0;
}
