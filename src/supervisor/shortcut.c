/* Remembers directories where the kernel allows everything. */
#include "supervisor/shortcut.h"

#include <fcntl.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "supervisor/caller.h"
#include "supervisor/nested.h"

/* The host can move a directory too, and nothing tells of that. */
enum { LIFETIME_MS = 20 };

struct directory {
    uint64_t mount, inode;
    struct statx_timestamp born;
};

struct shortcuts {
    struct directory known[8];
    size_t count;
    int64_t expires_ms;
};

static bool identify(int dir_fd, const char *path, struct directory *out)
{
    struct statx status;

    if (statx(dir_fd, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_BTIME | STATX_MNT_ID, &status) < 0)
        return false;
    *out = (struct directory){ status.stx_mnt_id ^ (uint64_t)status.stx_dev_minor << 32, status.stx_ino,
                               status.stx_btime };
    return true;
}

static bool is_known(const struct shortcuts *shortcuts, const struct directory *directory)
{
    for (size_t i = 0; i < shortcuts->count && i < COUNT_OF(shortcuts->known); i++)
        if (memcmp(&shortcuts->known[i], directory, sizeof *directory) == 0)
            return true;
    return false;
}

bool shortcut_applies(struct call *call, int dir_fd, const char *text, bool follows)
{
    struct supervisor *supervisor = call->supervisor;
    const struct shortcuts *shortcuts = supervisor->shortcuts;
    const char *name = path_basename(text);
    char path[FD_NAME_BYTES + PATH_MAX] = "";
    struct directory directory;

    if (!shortcuts || clock_now_ms() >= shortcuts->expires_ms || supervisor->saw_chroot || !*name ||
        text_equal(name, "..") || nested_cares_for(name))
        return false;
    if (*text != '/' && dir_fd == AT_FDCWD)
        strcpy(path, "cwd/");
    else if (*text != '/')
        fd_numbered_name(path, "fd/", (unsigned)dir_fd, "/");
    int start = *text == '/' ? supervisor->root_fd : caller_proc_fd(call);
    text += strspn(text, "/");
    char *end = mempcpy(path + strlen(path), text, (size_t)(name - text));
    *end = '\0';
    if (!identify(start, path, &directory) || !is_known(shortcuts, &directory))
        return false;
    stpcpy(end, name);
    return !follows || file_type_at(start, path) != FILE_SYMLINK;
}

void shortcut_learn(struct supervisor *supervisor, const struct place *place)
{
    struct shortcuts *shortcuts = supervisor_state(supervisor, &supervisor->shortcuts, sizeof *shortcuts);
    struct directory directory;
    char path[PATH_MAX];

    path_copy(path, place->path);
    path_pop(path);
    if (!shortcuts || supervisor->plan->deputy_reads || nested_cares_for(path_basename(path)) ||
        policy_protection_below(supervisor->policy, path) || !identify(place->parent, "", &directory))
        return;
    int64_t now_ms = clock_now_ms();
    if (now_ms >= shortcuts->expires_ms)
        *shortcuts = (struct shortcuts){ .expires_ms = now_ms + LIFETIME_MS };
    if (!is_known(shortcuts, &directory))
        shortcuts->known[shortcuts->count++ % COUNT_OF(shortcuts->known)] = directory;
}

void shortcut_forget(struct supervisor *supervisor)
{
    if (supervisor->shortcuts)
        supervisor->shortcuts->expires_ms = 0;
}
