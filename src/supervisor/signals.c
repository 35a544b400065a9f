/* Signals from one command of a session to another's processes. The kernel judges all others. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/roster.h"

/* Linux had both before Landlock could hold signals back. */
#define TRANSLATE_PROCESS _IOR(0xb7, 0x7, int) /* NS_GET_TGID_FROM_PIDNS */
enum { TO_PROCESS_GROUP = 1 << 2 };            /* PIDFD_SIGNAL_PROCESS_GROUP */

enum { MAX_GENERATIONS = 1024 };

static pid_t number_after(const char *path, const char *label)
{
    char text[1024];
    const char *line = fd_read_small(AT_FDCWD, path, text, sizeof text) > 0 ? strstr(text, label) : NULL;

    return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : 0;
}

static pid_t process_of(int pidfd)
{
    char path[FD_NAME_BYTES];
    return number_after(fd_numbered_name(path, "/proc/self/fdinfo/", (unsigned)pidfd, ""), "\nPid:");
}

/* A keeper takes in all orphans beneath it, and is no member itself. */
static bool is_of_another_command(const struct supervisor *supervisor, pid_t pid)
{
    char path[FD_NAME_BYTES];

    for (int generations = 0; pid > 1 && generations < MAX_GENERATIONS; generations++) {
        pid = number_after(fd_numbered_name(path, "/proc/", (unsigned)pid, "/status"), "\nPPid:");
        if (pid == getpid())
            return false;
        if (pid > 1 && roster_has_keeper(supervisor->setup.roster_fd, pid))
            return true;
    }
    return false;
}

/* Each keeper leads a POSIX session, so a group that one member leads holds only members. */
static long send(struct call *call, int pidfd, int signal_number, unsigned flags)
{
    if (pidfd < 0 || !is_of_another_command(call->supervisor, process_of(pidfd)) || !call_is_waiting(call))
        return REPLY_CONTINUE;
    return deputy_do(call, (struct deed){ DEED(pidfd_send_signal, pidfd, signal_number, 0, flags) });
}

long handle_kill(struct call *call)
{
    pid_t target = (pid_t)call_argument(call, 1);
    char path[FD_NAME_BYTES];

    if (target == -1 || target == INT_MIN)
        return REPLY_CONTINUE;
    AUTO_CLOSE int numbers = open(fd_numbered_name(path, "/proc/", call->notice.pid, "/ns/pid"), O_RDONLY | O_CLOEXEC);
    pid_t pid = numbers < 0 ? -1 : ioctl(numbers, TRANSLATE_PROCESS, (unsigned long)abs(target));
    AUTO_CLOSE int pidfd = pid <= 0 ? -1 : (int)syscall(SYS_pidfd_open, pid, 0);
    return send(call, pidfd, (int)call_argument(call, 2), target < 0 ? TO_PROCESS_GROUP : 0);
}

long handle_pidfd_send_signal(struct call *call)
{
    AUTO_CLOSE int pidfd = call_argument(call, 3) ? -1 : caller_fetch_fd(call, (int)call_argument(call, 1));
    return send(call, pidfd, (int)call_argument(call, 2), (unsigned)call_argument(call, 4));
}
