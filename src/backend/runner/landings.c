/*
 * A runner mounts by name and follows symlinks, which another command may be swapping in. So cordon notes what each
 * mount must show, and looks from inside before anything runs there.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "backend/runner/runner.h"
#include "base/fd.h"
#include "base/path.h"
#include "system/system.h"

static int examine(const char *path, struct statx *out)
{
    AUTO_CLOSE int fd = fd_open_exact(AT_FDCWD, path);
    return fd < 0 ? -1 : statx(fd, "", AT_EMPTY_PATH, STATX_INO, out);
}

static uint64_t device_of(const struct statx *status)
{
    return (uint64_t)status->stx_dev_major << 32 | status->stx_dev_minor;
}

/* The runner brings its own devices. */
static bool is_the_runners(const char *path)
{
    return !path[1] || (path_within(path, "/dev") && !text_equal(path, "/dev") && !text_starts_with(path, "/dev/shm/"));
}

int runner_note_landings(const struct plan *plan, landing_list *out, struct cordon_error *err)
{
    *out = (landing_list){ 0 };
    EACH(step, plan->mounts) {
        const char *path = step->node->path;
        bool binds = step->op == MOUNT_BIND_READ || step->op == MOUNT_BIND_WRITE;
        bool covers = step->op == MOUNT_MASK_FILE || step->op == MOUNT_MASK_DIRECTORY || step->op == MOUNT_SKELETON;
        bool replaces = step->op == MOUNT_PROC || (covers && text_equal(path, "/dev"));
        bool is_read_only = covers || step->op == MOUNT_BIND_READ || (step->op == MOUNT_PROC && plan->host.is_root);
        struct statx status = { 0 };
        if (!(binds || covers || replaces) || step->node->type == FILE_SYMLINK || is_the_runners(path))
            continue;
        if ((binds || replaces) && examine(path, &status) < 0)
            return error_from_errno(err, CORDON_E_PATH, "cannot examine %s", path);
        struct landing *landing = LIST_ADD(plan->policy->arena, *out);
        if (!landing)
            return error_no_memory(err);
        *landing = (struct landing){ path, binds, replaces, is_read_only, device_of(&status), status.stx_ino };
    }
    return 0;
}

static bool has_landed(const struct landing *landing)
{
    struct statx status;

    if (examine(landing->path, &status) < 0 || !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) ||
        (landing->is_read_only && !system_is_mounted_read_only(landing->path)))
        return false;
    bool is_hosts = device_of(&status) == landing->device;
    return landing->shows_host ? is_hosts && status.stx_ino == landing->inode : !(landing->replaces_host && is_hosts);
}

size_t runner_find_stray(const landing_list *landings)
{
    EACH(landing, *landings)
        if (!has_landed(landing))
            return (size_t)(landing - landings->items) + 1;
    return 0;
}
