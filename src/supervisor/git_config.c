/* Replaces a repository's config with the bytes that were checked, in a file that the command has never had open. */
#include "supervisor/git_config.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "config/gitkeys.h"
#include "supervisor/deputy.h"
#include "supervisor/nested.h"
#include "supervisor/witness.h"

struct installation {
    const struct place *from, *to;
    const char *bytes;
    size_t length;
};

bool git_config_is_replaceable(const struct supervisor *supervisor, const struct place *from, const struct place *to,
                               const struct rule *guard)
{
    char directory[PATH_MAX];

    path_copy(directory, to->path);
    path_pop(directory);
    /* A guard never adds a right: without it, the config must have been writable. */
    return supervisor->plan->deputy_guards && guard->kind == RULE_GIT_CONFIG &&
           policy_decide(supervisor->policy, directory).level == LEVEL_WRITE && text_equal(to->path, guard->path) &&
           !to->error && to->exists && S_ISREG(to->status.st_mode) && !to->has_slash && from->exists &&
           S_ISREG(from->status.st_mode) && !from->has_slash;
}

static long install(void *argument)
{
    const struct installation *installation = argument;
    const struct place *to = installation->to;

    unlinkat(to->parent, GITCONFIG_STAGING, 0);
    AUTO_CLOSE int fd = openat(to->parent, GITCONFIG_STAGING, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return -errno;
    /* The old mode, not the command's: a config that git cannot read would be no harmless change. */
    if (fd_write_all(fd, installation->bytes, installation->length) < 0 || fchmod(fd, to->status.st_mode & 0777) < 0 ||
        renameat(to->parent, GITCONFIG_STAGING, to->parent, to->name) < 0) {
        int error = errno;
        unlinkat(to->parent, GITCONFIG_STAGING, 0);
        return -error;
    }
    unlinkat(installation->from->parent, installation->from->name, 0);
    return 0;
}

static ssize_t load(struct arena *arena, struct place *place, char **bytes, gitconfig *out)
{
    char link[FD_NAME_BYTES];

    if (place_open_object(place) || !S_ISREG(place->status.st_mode))
        return -1;
    ssize_t length = fd_load(arena, AT_FDCWD, place_link_to(link, place->object), GITCONFIG_MAX_BYTES, bytes);
    return length < 0 || gitconfig_parse(arena, *bytes, (size_t)length, out) < 0 ? -1 : length;
}

/* Once a remote is gone, `git push NAME` takes its name for a directory in the work tree, hooks and all. */
static const char *remote_turned_into_path(const struct policy *policy, const struct place *config,
                                           const gitconfig *before, const gitconfig *after)
{
    AUTO_ARENA struct arena arena = { 0 };
    const char *roots[] = { policy->workspace,
                            arena_printf(&arena, "%.*s..", (int)(path_basename(config->path) - config->path),
                                         config->path) };

    EACH(entry, *before) {
        const char *url = gitconfig_get(after, entry->key);
        if (fnmatch("remote.*.url", entry->key, 0) != 0 || (url && *url))
            continue;
        int length = (int)(strlen(entry->key) - strlen("remote..url"));
        for (size_t i = 0; i < 2 * COUNT_OF(roots); i++) {
            const char *path = roots[i / 2] ? arena_printf(&arena, "%s/%.*s%s", roots[i / 2], length,
                                                           entry->key + strlen("remote."), i % 2 ? ".git" : "")
                                            : NULL;
            if (!path || file_type_at(AT_FDCWD, path) != FILE_ABSENT)
                return entry->key;
        }
    }
    return NULL;
}

long git_config_replace(struct call *call, struct place *from, struct place *to, const struct rule *guard)
{
    AUTO_ARENA struct arena arena = { 0 };
    gitconfig before;
    gitconfig after;
    char *bytes;
    ssize_t length = load(&arena, to, &bytes, &before) < 0 ? -1 : load(&arena, from, &bytes, &after);
    const char *key = length < 0 ? NULL : gitkeys_first_unsafe_change(call->supervisor->policy, &before, &after);

    if (length >= 0 && !key)
        key = remote_turned_into_path(call->supervisor->policy, to, &before, &after);
    if (length >= 0 && !key) {
        if (gitkeys_first_orphan(&after) && !gitkeys_first_orphan(&before))
            nested_notice(call, to);
        return deputy_run(call, install, &(struct installation){ from, to, bytes, (size_t)length }, false);
    }

    const char *detail = key ? arena_printf(&arena, "this change to %.200s is not known to be harmless", key)
                             : "the old or the new config cannot be parsed";
    struct denial denial = {
        .op = DENIED_WRITE, .path = to->path, .rule_name = guard->source, .rule = guard, .detail = detail
    };
    return witness_denial(call, denial, false, -EACCES);
}
