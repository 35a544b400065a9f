/* The process that stands in for a command in a session. */
#include "process/waiter.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "process/channel.h"
#include "process/watch.h"

enum { EXIT_SIGNALLED = 128 };

struct waiter {
    struct terminal *terminal;
    pid_t child;
    int link, signals;
};

static void forward_signals(const struct waiter *waiter)
{
    struct signalfd_siginfo info;

    while (read(waiter->signals, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGWINCH && waiter->terminal->slave >= 0)
            terminal_copy_size(waiter->terminal);
        else if (!watch_is_own_signal(&info))
            kill(waiter->child, (int)info.ssi_signo);
    }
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
            forward_signals(waiter);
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
    /* The real terminal passed the key on as a byte, so the rest of this process group has had no signal. */
    bool relayed_interrupt = code == EXIT_SIGNALLED + SIGINT && terminal->relayed_interrupt;
    if (relayed_interrupt)
        kill(0, SIGINT);
    if (relayed_interrupt || (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT))
        watch_die_of_interrupt();
    _exit(code);
}

int waiter_fork(struct arena *arena, struct terminal *terminal, int report_fd, struct cordon_error *err)
{
    struct sigaction on_child;
    inherited_list inherited;
    sigset_t all, before;
    int ends[2];

    sigfillset(&all);
    AUTO_CLOSE int signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot prepare to wait for the command");
    AUTO_CLOSE int waiters_end = ends[0];
    AUTO_CLOSE int link = ends[1];
    sigprocmask(SIG_SETMASK, &all, &before);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
    pid_t child = _Fork();
    if (child > 0) {
        fd_close(&link);
        fd_close(&report_fd);
        if (inherited_find(arena, &inherited, err) == 0)
            watch_let_go_of_streams(&inherited);
        stand_in(&(struct waiter){ terminal, child, waiters_end, signals });
    }
    if (child == 0) {
        setsid();
        fd_close(&terminal->real);
        terminal->is_closed = true;
    } else {
        error_format(err, CORDON_E_SPAWN, errno, "cannot start a process");
    }
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child < 0 ? -1 : fd_take(&link);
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
}
