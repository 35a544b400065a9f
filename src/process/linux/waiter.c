/* The process that stands in for a command in a session. */
#include "process/linux/waiter.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/linux/placement.h"
#include "process/linux/channel.h"
#include "process/linux/watch.h"

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

struct waiter {
    struct terminal *terminal;
    pid_t child;
    int link, signals;
    /* For the child. */
    int childs_link;
    struct placement placement;
    sigset_t signal_mask;
    struct sigaction on_child;
    int (*work)(void *context, int link);
    void *context;
};

static void forward_signal(const struct waiter *waiter)
{
    struct signalfd_siginfo info;

    if (read(waiter->signals, &info, sizeof info) != sizeof info)
        return;
    if (info.ssi_signo == SIGWINCH && waiter->terminal->slave >= 0)
        terminal_copy_size(waiter->terminal);
    else if (!watch_is_own_signal(&info))
        kill(waiter->child, (int)info.ssi_signo);
}

/* With no terminal there is no job control to tell of a SIGSTOP. */
static void stop_too(const struct waiter *waiter, int signal_number)
{
    bool has_terminal = waiter->terminal->slave >= 0;

    if (signal_number == SIGSTOP && !has_terminal)
        return;
    signal_number = signal_number == SIGSTOP ? SIGTSTP : signal_number;
    if (has_terminal)
        terminal_suspend(waiter->terminal, true);
    watch_stop_until_message(waiter->link, signal_number);
    if (has_terminal)
        terminal_suspend(waiter->terminal, false);
}

/* Gives a wait status. */
static int await(const struct waiter *waiter)
{
    struct pollfd events[] = { { waiter->signals, POLLIN, 0 }, { waiter->link, POLLIN, 0 } };
    struct message message;
    int status = SIGKILL;

    while (poll(events, COUNT_OF(events), -1) >= 0 || errno == EINTR) {
        if (events[0].revents)
            forward_signal(waiter);
        if (!events[1].revents)
            continue;
        if (!channel_receive(waiter->link, &message, NULL))
            break;
        if (message.type == MESSAGE_EXITED)
            return message.value;
        if (message.type == MESSAGE_STOPPED)
            stop_too(waiter, message.value);
    }
    waitpid(waiter->child, &status, 0);
    return status;
}

static _Noreturn void stand_in(const struct waiter *waiter)
{
    struct terminal *terminal = waiter->terminal;
    struct cordon_error err;

    if (terminal_start_relay(terminal, &err) < 0)
        kill(waiter->child, SIGKILL);
    int status = await(waiter);
    int code = WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    terminal_close(terminal);
    watch_pass_on_interrupt(code == EXIT_SIGNALLED + SIGINT && terminal->relayed_interrupt,
                            WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    _exit(code);
}

static int child_main(void *argument)
{
    const struct waiter *waiter = argument;

    placement_release(&waiter->placement);
    close(waiter->link);
    close(waiter->signals);
    setsid();
    if (waiter->terminal->real >= 0) {
        fd_close(&waiter->terminal->real);
        waiter->terminal->is_closed = true;
    }
    sigaction(SIGCHLD, &waiter->on_child, NULL);
    sigprocmask(SIG_SETMASK, &waiter->signal_mask, NULL);
    _exit(waiter->work(waiter->context, waiter->childs_link));
}

/*
 * With no terminal to relay, the waiter makes only system calls that succeed. So the two can share memory, errno
 * included, and neither pays for a copy.
 */
static pid_t start_child(struct waiter *waiter)
{
    if (waiter->terminal->real >= 0) {
        pid_t child = _Fork();
        return child == 0 ? child_main(waiter) : child;
    }
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) < 0)
        return -1;
    return clone(child_main, stack + STACK_BYTES, CLONE_VM | SIGCHLD, waiter);
}

int waiter_start(struct terminal *terminal, int report_fd, int (*work)(void *context, int link), void *context,
                 struct cordon_error *err)
{
    struct waiter waiter = { .terminal = terminal, .work = work, .context = context };
    sigset_t all;
    int ends[2];

    sigfillset(&all);
    AUTO_CLOSE int signals = waiter.signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot prepare to wait for the command");
    AUTO_CLOSE int link = ends[0];
    waiter.link = link;
    AUTO_CLOSE int childs_link = waiter.childs_link = ends[1];
    sigprocmask(SIG_SETMASK, &all, &waiter.signal_mask);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &waiter.on_child);
    placement_hold(&waiter.placement);
    waiter.child = start_child(&waiter);
    placement_release(&waiter.placement);
    if (waiter.child < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot start a process");
    fd_close(&childs_link);
    fd_close(&report_fd);
    watch_let_go_of_streams(&terminal->inherited);
    stand_in(&waiter);
}

void waiter_tell_stopped(int link, int signal_number)
{
    channel_send(
        link, &(struct message){ .type = signal_number ? MESSAGE_STOPPED : MESSAGE_CONTINUED, .value = signal_number },
        NULL);
}

void waiter_dismiss(int link, int status, bool was_interrupted)
{
    channel_send(link,
                 &(struct message){ .type = MESSAGE_EXITED, .value = was_interrupted ? SIGINT : W_EXITCODE(status, 0) },
                 NULL);
    sched_yield(); /* Or it may queue behind the keeper's unmounting. */
}
