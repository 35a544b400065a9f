/* The host's Unix sockets that stay open. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/builder.h"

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
    struct statx status;

    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) < 0 ||
        status.stx_nlink != 1)
        return false;
    struct statx_timestamp born = status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    /* A server may set the mode just after binding. */
    return (status.stx_ctime.tv_sec - born.tv_sec) * 1000 +
               ((int64_t)status.stx_ctime.tv_nsec - born.tv_nsec) / 1000000 <
           SETTLED_MS;
}

static int allow_agent(struct builder *builder)
{
    const char *agent = getenv("SSH_AUTH_SOCK");
    struct resolved where;

    if (!agent || *agent != '/' || resolve_path(builder->arena, "/", agent, &where) < 0 || where.type != FILE_SPECIAL ||
        builder_planted_link(builder, &where) ||
        (builder_is_plantable(builder, where.path) && !is_as_its_server_made_it(where.path)))
        return 0;
    return allow(builder, &where);
}

int sockets_add(struct builder *builder)
{
    struct resolved where;

    EACH(text, builder->settings->allow_sockets) {
        if (builder_resolve_typed(builder, *text, &where) < 0)
            return -1;
        const struct link *link = builder_planted_link(builder, &where);
        if (link)
            return builder_refuse_link(builder, link, &where, "--allow-socket");
        if (where.type != FILE_SPECIAL && where.type != FILE_DIRECTORY)
            return error_set(
                builder->err, CORDON_E_PATH,
                "--allow-socket %s: there is no such socket; start its server first, or name its directory", *text);
        if (allow(builder, &where) < 0)
            return -1;
    }
    return builder->policy->network ? allow_agent(builder) : 0;
}
