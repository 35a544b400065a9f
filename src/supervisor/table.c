/* Each call that the filter traps: its handler, and where its arguments are. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"

static long note_chroot(struct call *call)
{
    call->supervisor->saw_chroot = true;
    return REPLY_CONTINUE;
}

static long note_capset(struct call *call)
{
    call->supervisor->saw_capset = true;
    return REPLY_CONTINUE;
}

static long note_shared_fd_table(struct call *call)
{
    call->supervisor->saw_shared_fd_table = true;
    return REPLY_CONTINUE;
}

/* In a PID namespace the caller's process group has the number 0. A shell that gives the terminal back uses it. */
static long give_terminal_back(struct call *call)
{
    pid_t group;

    if (caller_read(call, call_value(call, 1), &group, sizeof group) < 0 || group != 0)
        return REPLY_CONTINUE;
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal < 0 || tcsetpgrp(terminal, getpgrp()) < 0 ? REPLY_CONTINUE : 0;
}

static long handle_ioctl(struct call *call)
{
    return (unsigned)call_value(call, 0) == TIOCSPGRP ? give_terminal_back(call) : handle_attribute_ioctl(call);
}

#define CALL(call, handler) .number = SYS_##call, .name = #call, .handle = (handler)

/* clang-format off */
static const struct call_shape shapes[] = {
    { CALL(openat, handle_open),               .first = { 1, 2 }, .flags = 3, .value = 4 },
    { CALL(utimensat, handle_utimensat),       .first = { 1, 2 }, .flags = 4, .value = 3 },
    { CALL(unlinkat, handle_unlink),           .first = { 1, 2 }, .flags = 3 },
    { CALL(mkdirat, handle_mkdir),             .first = { 1, 2 }, .value = 3 },
    { CALL(openat2, handle_openat2),           .first = { 1, 2 }, .value = 3 },
    { CALL(mknodat, handle_mknod),             .first = { 1, 2 }, .value = 3 },
    { CALL(symlinkat, handle_symlink),         .first = { 2, 3 }, .value = 1 },
    { CALL(linkat, handle_link),               .first = { 1, 2 }, .second = { 3, 4 }, .flags = 5 },
    { CALL(renameat2, handle_rename),          .first = { 1, 2 }, .second = { 3, 4 }, .flags = 5 },
    { CALL(truncate, handle_truncate),         .first = { 0, 1 }, .value = 2 },
    { CALL(fchmod, handle_chmod),              .first = { 1, 0 }, .value = 2 },
    { CALL(fchmodat, handle_chmod),            .first = { 1, 2 }, .value = 3 },
    { CALL(fchmodat2, handle_chmod),           .first = { 1, 2 }, .value = 3, .flags = 4 },
    { CALL(fchown, handle_chown),              .first = { 1, 0 }, .value = 2 },
    { CALL(fchownat, handle_chown),            .first = { 1, 2 }, .value = 3, .flags = 5 },
    { CALL(setxattr, handle_setxattr),         .first = { 0, 1 }, .value = 2 },
    { CALL(lsetxattr, handle_setxattr),        .first = { 0, 1 }, .value = 2, .implied_flags = AT_SYMLINK_NOFOLLOW },
    { CALL(fsetxattr, handle_setxattr),        .first = { 1, 0 }, .value = 2 },
    { CALL(removexattr, handle_removexattr),   .first = { 0, 1 }, .value = 2 },
    { CALL(lremovexattr, handle_removexattr),  .first = { 0, 1 }, .value = 2, .implied_flags = AT_SYMLINK_NOFOLLOW },
    { CALL(fremovexattr, handle_removexattr),  .first = { 1, 0 }, .value = 2 },
    { CALL(ioctl, handle_ioctl),               .first = { 1, 0 }, .value = 2 },
    { CALL(faccessat, handle_access),          .first = { 1, 2 }, .value = 3 },
    { CALL(faccessat2, handle_access),         .first = { 1, 2 }, .value = 3, .flags = 4 },
    { CALL(execve, handle_execve),             .first = { 0, 1 } },
#ifdef SYS_renameat
    { CALL(renameat, handle_rename),           .first = { 1, 2 }, .second = { 3, 4 } },
#endif
#ifdef SYS_open
    { CALL(open, handle_open),                 .first = { 0, 1 }, .flags = 2, .value = 3 },
    { CALL(creat, handle_open),                .first = { 0, 1 }, .value = 2, .implied_flags = O_CREAT | O_WRONLY | O_TRUNC },
    { CALL(mkdir, handle_mkdir),               .first = { 0, 1 }, .value = 2 },
    { CALL(mknod, handle_mknod),               .first = { 0, 1 }, .value = 2 },
    { CALL(unlink, handle_unlink),             .first = { 0, 1 } },
    { CALL(rmdir, handle_unlink),              .first = { 0, 1 }, .implied_flags = AT_REMOVEDIR },
    { CALL(symlink, handle_symlink),           .first = { 0, 2 }, .value = 1 },
    { CALL(link, handle_link),                 .first = { 0, 1 }, .second = { 0, 2 } },
    { CALL(rename, handle_rename),             .first = { 0, 1 }, .second = { 0, 2 } },
    { CALL(chmod, handle_chmod),               .first = { 0, 1 }, .value = 2 },
    { CALL(chown, handle_chown),               .first = { 0, 1 }, .value = 2 },
    { CALL(lchown, handle_chown),              .first = { 0, 1 }, .value = 2, .implied_flags = AT_SYMLINK_NOFOLLOW },
    { CALL(utime, handle_utime),               .first = { 0, 1 }, .value = 2 },
    { CALL(utimes, handle_utimes),             .first = { 0, 1 }, .value = 2 },
    { CALL(futimesat, handle_utimes),          .first = { 1, 2 }, .value = 3 },
    { CALL(access, handle_access),             .first = { 0, 1 }, .value = 2 },
#endif
    { CALL(socket, handle_socket) },
    { CALL(listen, handle_listen) },
    { CALL(connect, handle_connect) },
    { CALL(bind, handle_bind) },
    { CALL(sendto, handle_sendto) },
    { CALL(sendmsg, handle_sendmsg) },
    { CALL(sendmmsg, handle_sendmmsg) },
    { CALL(kill, handle_kill) },
    { CALL(pidfd_send_signal, handle_pidfd_send_signal) },
    { CALL(landlock_create_ruleset, handle_create_ruleset) },
    { CALL(landlock_restrict_self, handle_restrict_self) },
    { CALL(chroot, note_chroot) },
    { CALL(capset, note_capset) },
    { CALL(clone, note_shared_fd_table) },
};
/* clang-format on */

const struct call_shape *table_find(int number)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i].number == number)
            return &shapes[i];
    return NULL;
}
