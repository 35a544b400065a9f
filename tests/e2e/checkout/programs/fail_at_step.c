/*
 * fail_at_step FAULT STEP COMMAND...: a step is a system call that changes a file. With "kill", the command is killed
 * before that step of its own; a wait for a child counts too. With "fail", that step of the command or its children
 * finds the disk full, and with "fill" so do all later ones. With "edit", a line is added to the file $EDITED just
 * before that step. The status is the command's, or NOT_REACHED.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_REACHED = 99, BROKEN = 98, NONE = -1 };

/* `flags` and `output` say which argument has those of open(), or the descriptor that is written. */
static const struct call {
    int number;
    bool needs_space;
    int flags, output;
} calls[] = {
    { SYS_openat, true, 2, NONE },       { SYS_write, true, NONE, 0 },        { SYS_pwrite64, true, NONE, 0 },
    { SYS_sendfile, true, NONE, 0 },     { SYS_ftruncate, true, NONE, 0 },    { SYS_copy_file_range, true, NONE, 2 },
    { SYS_fsync, true, NONE, NONE },     { SYS_fdatasync, true, NONE, NONE }, { SYS_mkdirat, true, NONE, NONE },
    { SYS_symlinkat, true, NONE, NONE }, { SYS_linkat, true, NONE, NONE },    { SYS_renameat2, true, NONE, NONE },
    { SYS_unlinkat, false, NONE, NONE }, { SYS_fchmod, false, NONE, NONE },   { SYS_fchmodat, false, NONE, NONE },
    { SYS_fchown, false, NONE, NONE },   { SYS_fchownat, false, NONE, NONE }, { SYS_utimensat, false, NONE, NONE },
    { SYS_wait4, false, NONE, NONE },
#ifdef SYS_renameat
    { SYS_renameat, true, NONE, NONE },
#endif
#ifdef SYS_open
    { SYS_open, true, 1, NONE },         { SYS_mkdir, true, NONE, NONE },     { SYS_rename, true, NONE, NONE },
    { SYS_link, true, NONE, NONE },      { SYS_unlink, false, NONE, NONE },   { SYS_rmdir, false, NONE, NONE },
    { SYS_chmod, false, NONE, NONE },
#endif
};

enum { CALLS = sizeof calls / sizeof *calls, MAX_INSTRUCTIONS = 5 * CALLS + 2 };

static const char *fault;
static long steps_left;
static pid_t command;

static int listen_to_steps(void)
{
    struct sock_filter code[MAX_INSTRUCTIONS] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    };
    const struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    unsigned short count = 1;

    for (const struct call *call = calls; call < calls + CALLS; call++) {
        code[count++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->number, 0, call->flags == NONE ? 1 : 4);
        if (call->flags != NONE) {
            code[count++] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) +
                                                                                       sizeof(__u64) * call->flags);
            code[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT, 1, 0);
            code[count++] = allow;
        }
        code[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    }
    code[count++] = allow;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){ count, code });
}

static bool is_on_disk(unsigned pid, int fd)
{
    char path[64];
    struct stat status;

    snprintf(path, sizeof path, "/proc/%u/fd/%d", pid, fd);
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0;
}

static bool is_step(const struct seccomp_notif *notice)
{
    const struct call *call = calls;

    while (call->number != notice->data.nr)
        call++;
    if (call->output != NONE && !is_on_disk(notice->pid, (int)notice->data.args[call->output]))
        return false;
    return strcmp(fault, "kill") == 0 || strcmp(fault, "edit") == 0 ? (pid_t)notice->pid == command : call->needs_space;
}

/* With calls that are no steps. It says "edited" unless the file has gone. */
static void edit(void)
{
    const struct iovec line = { "edited\n", strlen("edited\n") };
    const char *path = getenv("EDITED");
    int fd = path ? open(path, O_WRONLY | O_APPEND) : -1;

    if (fd >= 0 && (writev(fd, &line, 1) < 0 || writev(STDOUT_FILENO, &line, 1) < 0 || close(fd) < 0))
        exit(BROKEN);
}

static void answer(int listener)
{
    struct seccomp_notif notice = { 0 };

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) < 0)
        return;
    struct seccomp_notif_resp reply = { .id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
    if (is_step(&notice) && (--steps_left == 0 || (steps_left < 0 && strcmp(fault, "fill") == 0))) {
        if (strcmp(fault, "kill") == 0)
            kill(command, SIGKILL);
        if (strcmp(fault, "edit") == 0)
            edit();
        else
            reply = (struct seccomp_notif_resp){ .id = notice.id, .error = -ENOSPC };
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

/* This process has the filter too, so it makes none of those calls. Returns false once no descendant is left. */
static bool reap(int signals, int *status)
{
    struct signalfd_siginfo signal;

    if (read(signals, &signal, sizeof signal) < 0)
        exit(BROKEN);
    for (siginfo_t child; waitid(P_ALL, 0, &child, WEXITED | WNOHANG) == 0;) {
        if (!child.si_pid)
            return true;
        if (child.si_pid == command)
            *status = child.si_status + (child.si_code == CLD_EXITED ? 0 : 128);
    }
    return false;
}

int main(int argc, char **argv)
{
    sigset_t blocked;
    int status = BROKEN;

    if (argc < 4)
        return BROKEN;
    fault = argv[1];
    steps_left = strtol(argv[2], NULL, 10);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    struct pollfd events[] = { { listen_to_steps(), POLLIN, 0 }, { signalfd(-1, &blocked, SFD_CLOEXEC), POLLIN, 0 } };
    if (events[0].fd < 0 || events[1].fd < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 || (command = fork()) < 0)
        return BROKEN;
    if (command == 0) {
        sigprocmask(SIG_UNBLOCK, &blocked, NULL);
        execvp(argv[3], argv + 3);
        _exit(BROKEN);
    }
    while (poll(events, 2, -1) > 0 && (!events[1].revents || reap(events[1].fd, &status)))
        if (events[0].revents)
            answer(events[0].fd);
    return steps_left > 0 && status == 0 ? NOT_REACHED : status;
}
