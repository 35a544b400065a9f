/*
 * A runner mounts by name and follows symlinks, which another command may be swapping in. So cordon notes what each
 * mount must show, and looks from inside before anything runs there.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "backend/runner/runner.h"
#include "base/fd.h"

static int examine(const char *path, struct statx *out)
{
    AUTO_CLOSE int fd = fd_open_exact(AT_FDCWD, path);
    return fd < 0 ? -1 : statx(fd, "", AT_EMPTY_PATH, STATX_INO, out);
}

static uint64_t device_of(const struct statx *status)
{
    return (uint64_t)status->stx_dev_major << 32 | status->stx_dev_minor;
}

int runner_note_landings(const struct plan *plan, landing_list *out, struct cordon_error *err)
{
    *out = (landing_list){ 0 };
    EACH(step, plan->mounts) {
        bool binds = step->op == MOUNT_BIND_READ || step->op == MOUNT_BIND_WRITE;
        bool covers = step->op == MOUNT_MASK_FILE || step->op == MOUNT_MASK_DIRECTORY || step->op == MOUNT_SKELETON;
        struct statx status = { 0 };
        if (!(binds || covers) || step->node->type == FILE_SYMLINK || mount_is_for_root_or_dev(step))
            continue;
        if (binds && examine(step->node->path, &status) < 0)
            return error_from_errno(err, CORDON_E_PATH, "cannot examine %s", step->node->path);
        struct landing *landing = LIST_ADD(plan->policy->arena, *out);
        if (!landing)
            return error_no_memory(err);
        *landing = (struct landing){ step->node->path, binds, device_of(&status), status.stx_ino };
    }
    return 0;
}

size_t runner_find_stray(const landing_list *landings)
{
    struct statx status;

    EACH(landing, *landings)
        if (examine(landing->path, &status) < 0 || !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) ||
            (landing->shows_host && (device_of(&status) != landing->device || status.stx_ino != landing->inode)))
            return (size_t)(landing - landings->items) + 1;
    return 0;
}
