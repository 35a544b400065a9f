/* bind(), which for a Unix socket makes a file. */
#include <fcntl.h>
#include <linux/nsfs.h>
#include <linux/openat2.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/fd.h"
#include "base/path.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/outside.h"
#include "supervisor/ownership.h"
#include "supervisor/reach.h"
#include "supervisor/sockets.h"
#include "supervisor/witness.h"

/*
 * There is no bindat(), and getsockname() gives back the text that was bound. So a helper process takes the caller's
 * working directory and mounts, and binds the same text where that cannot lead astray.
 */
struct binding {
    int socket_fd, cwd_fd, mounts_fd;
    const struct place *place;
    const struct destination *address;
    bool has_landlock;
    bool all_beneath_is_writable;
};

static int enter_mounts(int mounts_fd)
{
    uint32_t effective = capability_effective();
    AUTO_CLOSE int owner = ioctl(mounts_fd, NS_GET_USERNS);

    if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 || setns(mounts_fd, CLONE_NEWNS) < 0 ||
        capability_reduce(false) < 0)
        return -1;
    return capability_set_effective(effective);
}

static int confine_to(int directory_fd)
{
    struct ll_ruleset_attr attr = { .handled_access_fs = LL_FS_MAKE_SOCK };
    struct ll_path_beneath_attr rule = { LL_FS_MAKE_SOCK, directory_fd };
    AUTO_CLOSE int fd = (int)syscall(SYS_landlock_create_ruleset, &attr, sizeof attr, 0);

    if (fd < 0 || syscall(SYS_landlock_add_rule, fd, LL_RULE_PATH_BENEATH, &rule, 0) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return -1;
    return (int)syscall(SYS_landlock_restrict_self, fd, 0);
}

/*
 * Landlock keeps a swapped path beneath the right directory. If something there is protected, only the deputy can
 * change that directory's ancestors, so a text that passes through nothing else cannot be swapped at all.
 */
static bool text_is_safe(const struct binding *binding)
{
    const char *text = destination_path(binding->address);
    char directory[sizeof binding->address->text + 1];
    struct stat found;
    struct stat wanted;

    if (!binding->has_landlock && binding->mounts_fd < 0)
        return false;
    stpcpy(mempcpy(directory, text, (size_t)(path_basename(text) - text)), ".");
    if (!binding->all_beneath_is_writable && strstr(directory, ".."))
        return false;
    AUTO_CLOSE int fd = fd_open_resolving(
        AT_FDCWD, directory, O_PATH, 0, binding->all_beneath_is_writable ? RESOLVE_NO_MAGICLINKS : RESOLVE_NO_SYMLINKS);
    return fd >= 0 && fstat(fd, &found) == 0 && fstat(binding->place->parent, &wanted) == 0 &&
           found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino;
}

static int bind_in_helper(const struct binding *binding)
{
    struct sockaddr_un by_name = { .sun_family = AF_UNIX };

    if ((binding->mounts_fd >= 0 && enter_mounts(binding->mounts_fd) < 0) ||
        (binding->has_landlock && confine_to(binding->place->parent) < 0))
        return -1;
    if (fchdir(binding->cwd_fd) == 0 && text_is_safe(binding))
        return bind(binding->socket_fd, &binding->address->any, binding->address->length);
    memcpy(by_name.sun_path, binding->place->name, strnlen(binding->place->name, sizeof by_name.sun_path));
    return fchdir(binding->place->parent) < 0 ? -1
                                              : bind(binding->socket_fd, (struct sockaddr *)&by_name, sizeof by_name);
}

static long fork_helper(void *binding)
{
    int status = 0;
    pid_t helper = (pid_t)syscall(SYS_clone, CLONE_FILES, 0, 0, 0, 0);

    if (helper == 0)
        _exit(bind_in_helper(binding) < 0 ? errno : 0);
    if (helper < 0 || waitpid(helper, &status, __WALL) < 0)
        return -ENOMEM;
    return WIFEXITED(status) ? -WEXITSTATUS(status) : -EACCES;
}

static long bind_as_deputy(struct call *call, const struct socket_file *socket, const struct destination *address,
                           const struct place *place)
{
    struct supervisor *supervisor = call->supervisor;
    bool needs_mounts = supervisor->setup.root_fd >= 0 && !place->on_host;
    char path[PATH_MAX];
    struct timespec before;

    AUTO_CLOSE int cwd = caller_open_link(call, "cwd");
    AUTO_CLOSE int mounts =
        needs_mounts ? open(fd_numbered_name(path, "/proc/", call->notice.pid, "/ns/mnt"), O_RDONLY | O_CLOEXEC) : -1;
    path_copy(path, place->path);
    path_pop(path);
    struct binding binding = {
        socket->fd,
        cwd,
        mounts,
        place,
        address,
        supervisor->plan->landlock_abi > 0,
        policy_decide(supervisor->policy, path).level == LEVEL_WRITE &&
            !policy_protection_below(supervisor->policy, path),
    };
    /* Files are stamped with this clock. One of the host's sockets that was renamed into place meanwhile is older. */
    clock_gettime(CLOCK_REALTIME_COARSE, &before);
    long result = deputy_run(call, fork_helper, &binding, true);
    if (result == 0)
        ownership_claim_file(supervisor, place->parent, place->name, before);
    return result;
}

static long bind_without_file(struct call *call, const struct socket_file *socket, const struct destination *address)
{
    struct supervisor *supervisor = call->supervisor;

    if (socket->domain != AF_NETLINK && call_is_waiting(call))
        socket_claim(call, socket);
    if (socket_is_judged_inet(call, socket))
        ownership_drop_copies(supervisor, 0, ((const struct sockaddr_in *)&address->storage)->sin_port);
    if (socket->domain != AF_UNIX || socket->fd < 0 || !supervisor->plan->deputy_sockets)
        return REPLY_CONTINUE;
    long result = deputy_do(call, (struct deed){ DEED(bind, socket->fd, (long)&address->storage, address->length) });
    if (result == 0)
        ownership_claim_name(supervisor, socket->fd, socket->type, socket->inode);
    return result;
}

long handle_bind(struct call *call)
{
    struct supervisor *supervisor = call->supervisor;
    AUTO_DESTINATION struct destination address = DESTINATION_UNSET;
    AUTO_PLACE struct place place = PLACE_UNSET;
    AUTO_SOCKET struct socket_file socket;
    struct verdict verdict;

    if (socket_find(call, &socket) < 0 ||
        destination_read(call, call_argument(call, 2), call_argument(call, 3), &address) < 0)
        return REPLY_CONTINUE;
    if (socket.domain != AF_UNIX || !destination_path(&address))
        return bind_without_file(call, &socket, &address);
    place_of_text(call, AT_FDCWD, destination_path(&address), PLACE_ENTRY, &place);
    if (place.object >= 0 || place.has_slash || !reach_judge(call, &place, &verdict) || (!place.error && place.exists))
        return REPLY_CONTINUE;
    if (verdict.level < LEVEL_WRITE) {
        place_move_to_host(call, &place);
        return witness_path(call, DENIED_WRITE, &place, verdict.rule, outside_create(&place, false), -EACCES);
    }
    /* Where the deputy decides which sockets are the command's or the session's, it must see each one made. */
    if (socket.fd >= 0 && (supervisor->plan->deputy_sockets || supervisor->setup.roster_fd >= 0 || place.on_host ||
                           !reach_of_kernel_at_entry(supervisor, place.path, ACCESS_BIND)))
        return bind_as_deputy(call, &socket, &address, &place);
    if (!supervisor->plan->deputy_sockets)
        ownership_expect_file(supervisor, place.path);
    return REPLY_CONTINUE;
}
