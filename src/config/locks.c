/*
 * Directories that the policy could not look into. Holding one read-only is not enough where a command may have locked
 * it, since its symlinks and git's files in it name more to protect elsewhere.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "config/builder.h"
#include "system/system.h"

const char *locks_note(struct builder *builder, const char *path, size_t length)
{
    const char *directory = arena_strndup(builder->arena, path, length);
    return builder_remember(builder, &builder->locked, directory) < 0 ? NULL : directory;
}

/* What an outer sandbox hides is a read-only mount that looks locked. */
static bool is_locked_by_owner(const char *directory)
{
    struct stat status;

    return lstat(directory, &status) == 0 && status.st_uid == geteuid() && dir_mode_locks_out(status.st_mode) &&
           !system_is_mounted_read_only(directory);
}

int locks_check(const struct builder *builder)
{
    EACH(directory, builder->locked)
        if (policy_is_plantable(builder->policy, *directory) && is_locked_by_owner(*directory))
            return error_set(builder->err, CORDON_E_PATH,
                             "cannot look into %s, which holds files to protect; let its owner in with `chmod u+rx`",
                             *directory);
    return 0;
}
