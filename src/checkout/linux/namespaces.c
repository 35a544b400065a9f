/*
 * The namespaces in which a checkout is at its workspace's path. cordon itself moves there, so that the policy, the
 * deputy and every grant mean the checkout too. A child makes them, since a failure halfway cannot be taken back.
 */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/capability.h"
#include "base/fd.h"
#include "checkout/git.h"
#include "checkout/linux/maker.h"
#include "checkout/storage.h"
#include "checkout/view.h"

#define TRIAL "trial"

enum { MOUNT_PATIENCE_MS = 30 * 1000, READY_PATIENCE_MS = 5 * 1000 };

struct progress {
    int os_error;
    pid_t daemon;
};

struct making {
    pid_t pid, daemon;
    int channel;
};

static bool has_moved;

bool mount_has_moved(void)
{
    return has_moved;
}

static void report(const struct maker *maker, int channel, int result)
{
    struct progress progress = { result < 0 ? errno : 0, maker->daemon };

    if (fd_write_all(channel, &progress, sizeof progress) < 0 || result < 0)
        _exit(1);
}

/* An overlay whose work directory is of no use is mounted read-only, with no error. */
static int check_mount(const struct checkout *checkout)
{
    struct statvfs system;
    struct stat status;

    if (stat(checkout->root, &status) < 0 || statvfs(checkout->root, &system) < 0)
        return -1;
    errno = EROFS;
    return system.f_flag & ST_RDONLY ? -1 : 0;
}

static _Noreturn void become_maker(struct maker *maker, int channel)
{
    bool is_fuse = maker->checkout->kind == CHECKOUT_FUSE;
    char byte;

    report(maker, channel, prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 ? -1 : unshare(CLONE_NEWUSER));
    if (read(channel, &byte, 1) != 1)
        _exit(1);
    report(maker, channel,
           (is_fuse && fuse_start_daemon(maker) < 0) || unshare(CLONE_NEWNS) < 0 ? -1 : maker_mount(maker));
    report(maker, channel, check_mount(maker->checkout));
    _exit(read(channel, &byte, 1) < 0);
}

static int await(struct making *making, int patience_ms)
{
    struct progress progress;
    int ready = poll(&(struct pollfd){ making->channel, POLLIN, 0 }, 1, patience_ms);

    errno = ready ? ESRCH : ETIMEDOUT;
    if (ready <= 0 || read(making->channel, &progress, sizeof progress) != sizeof progress)
        return -1;
    making->daemon = progress.daemon;
    errno = progress.os_error;
    return errno ? -1 : 0;
}

static void end_making(struct making *making)
{
    int saved = errno;

    if (making->daemon > 0)
        kill(getpgid(making->daemon) == making->daemon ? -making->daemon : making->daemon, SIGKILL);
    if (making->pid > 0 && kill(making->pid, SIGKILL) == 0)
        waitpid(making->pid, NULL, 0);
    fd_close(&making->channel);
    errno = saved;
}

#define AUTO_MAKING __attribute__((cleanup(end_making)))

static int refuse(struct checkout *checkout, const char *step, const char *reason)
{
    return error_set(checkout->err, CORDON_E_CHECKOUT_MOUNT,
                     "checkout %s is of the kind %s, and cannot %s here: %s; %s", checkout->name,
                     checkout_kind_name(checkout->kind), step, reason,
                     storage_has(checkout, STORAGE_UNFINISHED) ? "use --kind copy, or see `cordon doctor`"
                                                               : "run where it was made; diff and apply work anywhere");
}

static int make(struct maker *maker, struct making *making)
{
    struct checkout *checkout = maker->checkout;
    int ends[2];

    if (!maker->upper || !maker->work)
        return error_no_memory(checkout->err);
    if (checkout->kind == CHECKOUT_FUSE && !(maker->program = git_find_program(checkout, "fuse-overlayfs")))
        return refuse(checkout, "be mounted", "fuse-overlayfs is not on PATH outside the workspace and /tmp");
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(checkout->err, CORDON_E_SPAWN, "cannot start a process");
    making->channel = ends[0];
    making->pid = fork();
    if (making->pid == 0) {
        close(ends[0]);
        become_maker(maker, ends[1]);
    }
    close(ends[1]);
    if (making->pid < 0 || await(making, MOUNT_PATIENCE_MS) < 0 ||
        identity_map_process(checkout->arena, making->pid) < 0 || send(making->channel, "", 1, MSG_NOSIGNAL) < 0)
        return refuse(checkout, "have a user namespace", strerror(errno));
    if (await(making, MOUNT_PATIENCE_MS) < 0)
        return refuse(checkout, "be mounted", strerror(errno));
    return await(making, checkout->kind == CHECKOUT_FUSE ? READY_PATIENCE_MS : MOUNT_PATIENCE_MS) < 0
               ? refuse(checkout, "be used", strerror(errno))
               : 0;
}

/* An overlay copies a file up with its owner and group, and in a user's namespace only the user's own exist. */
static const char *obstacle_to_overlay(struct checkout *checkout, const char *upper)
{
    struct stat status;

    if (fstat(checkout->root_fd, &status) < 0 ||
        (geteuid() != 0 && (status.st_uid != geteuid() || status.st_gid != getegid())))
        return "the workspace has another owner or group than yours";
    if (maker_finds_mounts(checkout->root))
        return "something is mounted inside the workspace";
    if (checkout->kind == CHECKOUT_OVERLAY && setxattr(upper, "user.cordon", "", 0, 0) < 0)
        return "the file system of cordon's state has no extended attributes";
    return NULL;
}

static int try_in_place(struct checkout *checkout)
{
    struct maker maker = { checkout, storage_path(checkout, TRIAL "/upper"), storage_path(checkout, TRIAL "/work"),
                           .is_trial = true };
    AUTO_MAKING struct making making = { .channel = -1 };

    if (!maker.upper || !maker.work || mkdirat(checkout->fd, TRIAL, 0700) < 0 || mkdir(maker.upper, 0700) < 0 ||
        mkdir(maker.work, 0700) < 0)
        return storage_fail(checkout, "make", TRIAL);
    const char *obstacle = obstacle_to_overlay(checkout, maker.upper);
    return obstacle ? refuse(checkout, "be mounted", obstacle) : make(&maker, &making);
}

int mount_try(struct checkout *checkout)
{
    int result = try_in_place(checkout);

    dir_remove_tree(checkout->fd, TRIAL);
    return result;
}

static int open_namespace(pid_t pid, const char *suffix)
{
    char path[FD_NAME_BYTES];
    return open(fd_numbered_name(path, "/proc/", (unsigned)pid, suffix), O_RDONLY | O_CLOEXEC);
}

uint64_t mount_own_number(void)
{
    struct stat status;
    return stat("/proc/self/ns/mnt", &status) == 0 ? status.st_ino : 0;
}

/*
 * Unmounting an overlay flushes the whole file system beneath it, in whichever process lets go last. That is this idle
 * one, which ends just after cordon, so that no command waits for other programs' writes.
 */
static void leave_unmounting_to_another(void)
{
    int ends[2];
    char byte;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    pid_t child = fork();
    if (child == 0 && fork() == 0 && setsid() >= 0 && fd_arrange(ends, 1) == 0 && read(STDIN_FILENO, &byte, 1) == 0)
        usleep(2000);
    if (child == 0)
        _exit(0);
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
}

/* The deputy must have no more power than the command, so the capabilities that come with the namespace go. */
int mount_join(struct checkout *checkout, pid_t pid, uint64_t number)
{
    AUTO_CLOSE int user = open_namespace(pid, "/ns/user");
    AUTO_CLOSE int mounts = user < 0 ? -1 : open_namespace(pid, "/ns/mnt");
    struct stat status;

    errno = mounts < 0 ? errno : ESRCH;
    if (mounts < 0 || fstat(mounts, &status) < 0 || (number && status.st_ino != number) ||
        setns(user, CLONE_NEWUSER) < 0)
        return refuse(checkout, "be entered", strerror(errno));
    has_moved = true;
    if (setns(mounts, CLONE_NEWNS) < 0 || (geteuid() != 0 && capability_reduce(false) < 0))
        return refuse(checkout, "be entered", strerror(errno));
    if (checkout->kind == CHECKOUT_OVERLAY)
        leave_unmounting_to_another();
    return 0;
}

int mount_enter(struct checkout *checkout)
{
    struct maker maker = { checkout, checkout_path(checkout), .work = storage_path(checkout, "work") };
    AUTO_MAKING struct making making = { .channel = -1 };

    if (make(&maker, &making) < 0 || mount_join(checkout, making.pid, 0) < 0)
        return -1;
    making.daemon = 0;
    return 0;
}
