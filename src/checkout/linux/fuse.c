/*
 * fuse-overlayfs. cordon makes the mount and hands the daemon its device, so the daemon holds no part of the mount, and
 * the kernel ends it when the last command has gone.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/fd.h"
#include "checkout/linux/maker.h"

enum { DEVICE_FD = 3, LOWER_FD, UPPER_FD, WORK_FD, RELEASE_FD, FD_COUNT };

static _Noreturn void become_daemon(const struct maker *maker, int release)
{
    static const char options[] =
        "lowerdir=/proc/self/fd/4,upperdir=/proc/self/fd/5,workdir=/proc/self/fd/6,writeback=0";
    int fds[FD_COUNT] = { -1,
                          -1,
                          -1,
                          maker->fuse_fd,
                          fd_open_exact(AT_FDCWD, maker->checkout->root),
                          fd_open_exact(AT_FDCWD, maker->upper),
                          fd_open_exact(AT_FDCWD, maker->work),
                          release };
    const char *argv[] = { "fuse-overlayfs", "-f", "-o", options, "/dev/fd/3", NULL };
    sigset_t none;
    char byte;

    sigemptyset(&none);
    /* It copies files up into directories that their owner may not write. */
    if (setsid() >= 0 && fd_arrange(fds, FD_COUNT) == 0 && chdir("/") == 0 && capability_keep_over_files() == 0 &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0 && read(RELEASE_FD, &byte, 1) == 1)
        execv(maker->program, (char **)argv);
    _exit(1);
}

int fuse_start_daemon(struct maker *maker)
{
    int ends[2];

    if ((maker->fuse_fd = open("/dev/fuse", O_RDWR | O_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    AUTO_CLOSE int release = ends[0];
    maker->release_fd = ends[1];
    maker->daemon = fork();
    if (maker->daemon == 0)
        become_daemon(maker, release);
    return maker->daemon < 0 ? -1 : 0;
}

int fuse_mount(struct maker *maker)
{
    AUTO_CLOSE int device = fd_take(&maker->fuse_fd);
    char options[160];

    snprintf(options, sizeof options, "fd=%d,rootmode=40000,user_id=%u,group_id=%u,default_permissions,allow_other",
             device, geteuid(), getegid());
    if (mount("cordon", maker->checkout->root, "fuse.fuse-overlayfs", MS_NOSUID | MS_NODEV, options) < 0)
        return -1;
    return fd_write_all(maker->release_fd, "", 1);
}
