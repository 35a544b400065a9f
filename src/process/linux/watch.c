/* Stands in for a running command. */
#include "process/linux/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "process/linux/channel.h"
#include "process/linux/reaper.h"
#include "supervisor/roster.h"

enum { TICK_MS = 1000 };

struct watch {
    struct launch *launch;
    const struct watch_hooks *hooks;
    int signals;
    bool got_interrupt;
    bool lingers;
    int drained_fd, waiter_fd;
};

static sigset_t set_of(int signal_number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal_number);
    return set;
}

/* Or a peer would not see the end of a stream that the command has closed. Standard error stays for the summary. */
void watch_let_go_of_streams(const inherited_list *inherited)
{
    AUTO_CLOSE int nothing = open("/", O_PATH | O_CLOEXEC);

    EACH(file, *inherited) {
        if (file->fd > STDERR_FILENO)
            close(file->fd);
        else if (file->fd != STDERR_FILENO)
            dup3(nothing, file->fd, O_CLOEXEC);
    }
}

bool watch_is_own_signal(const struct signalfd_siginfo *info)
{
    bool is_wake_up = info->ssi_signo == SIGCONT && info->ssi_code > 0 && info->ssi_code != SI_KERNEL;
    return info->ssi_signo == SIGCHLD || is_wake_up || (info->ssi_code <= 0 && (pid_t)info->ssi_pid == getpid());
}

/* Without Landlock's signal scope, a command can stop a keeper that is no init, and with it the time-out. */
static void kill_stopped_keeper(const struct launch *launch)
{
    siginfo_t info = { 0 };

    if (launch->session.holder_fd >= 0 && launch->plan.lost & LOSS_BIT(LOSS_SIGNALS) &&
        waitid(P_PID, (id_t)launch->keeper, &info, WSTOPPED | WCONTINUED | WNOHANG) == 0 && info.si_pid)
        kill(launch->keeper, SIGKILL);
}

static void forward_signals(struct watch *watch)
{
    const struct watch_hooks *hooks = watch->hooks;
    struct signalfd_siginfo info;

    while (read(watch->signals, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (info.ssi_signo == SIGCHLD)
            kill_stopped_keeper(watch->launch);
        if (watch_is_own_signal(&info))
            continue;
        if (watch->lingers && number == SIGTERM)
            channel_send(watch->launch->channel, &(struct message){ .type = MESSAGE_ABANDON }, NULL);
        watch->got_interrupt |= number == SIGINT;
        bool to_group = watch->launch->session.holder_fd >= 0 || sentinel_also_got(&watch->launch->sentinel, number);
        if (hooks->intercept && hooks->intercept(hooks->context, number))
            continue;
        /* What a terminal sends to one group is not for a command that has moved to another. */
        if (to_group && info.ssi_code == SI_KERNEL && watch->launch->orders.terminal_fd < 0)
            continue;
        struct message message = { .type = to_group ? MESSAGE_GROUP_SIGNAL : MESSAGE_SIGNAL, .value = number };
        channel_send(watch->launch->channel, &message, NULL);
    }
}

void watch_stop_until_message(int channel, int signal_number)
{
    sigset_t stop = set_of(signal_number);

    if (fcntl(channel, F_SETOWN, getpid()) < 0 || fcntl(channel, F_SETSIG, SIGCONT) < 0 ||
        fcntl(channel, F_SETFL, O_ASYNC) < 0)
        return;
    raise(signal_number); /* Pending for now; a SIGCONT from here on cancels it. */
    if (poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, 0) != 0)
        sigtimedwait(&stop, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    fcntl(channel, F_SETFL, 0);
}

/* The keeper's next message continues this process, whether the command was continued, killed or timed out. */
static void stop_too(struct watch *watch, int signal_number)
{
    const struct watch_hooks *hooks = watch->hooks;

    /* With no terminal there is no job control to tell, and the command's other processes need their supervisor. */
    if (signal_number == SIGSTOP && watch->launch->tty_fd < 0)
        return;
    if (hooks->suspend)
        hooks->suspend(hooks->context, true);
    watch_stop_until_message(watch->launch->channel, signal_number == SIGSTOP ? SIGTSTP : signal_number);
    if (hooks->suspend)
        hooks->suspend(hooks->context, false);
}

static int await_exit(struct watch *watch, struct message *message, struct cordon_error *err)
{
    struct launch *launch = watch->launch;
    struct pollfd events[] = {
        { watch->signals, POLLIN, 0 },
        { launch->channel, POLLIN, 0 },
        { launch->is_supervising ? -1 : launch->sandbox.listener_fd, POLLIN, 0 },
        { watch->waiter_fd >= 0 ? watch->waiter_fd : watch->drained_fd, POLLIN, 0 },
    };
    int64_t tick_ms = watch->hooks->tick ? clock_now_ms() + TICK_MS : 0;
    char dropped[4096];

    if (launch->plan.supervised &&
        (launch->sandbox.listener_fd < 0 || (launch->orders.backend->has_own_root && launch->sandbox.root_fd < 0)))
        return error_set(err, CORDON_E_SUPERVISOR, "the supervisor has no descriptors left; raise `ulimit -n`");
    for (;;) {
        if (poll(events, COUNT_OF(events), clock_wait_ms(tick_ms)) < 0 && errno != EINTR)
            return error_from_errno(err, CORDON_E_SUPERVISOR, "cannot wait for the command");
        if (clock_wait_ms(tick_ms) == 0) {
            watch->hooks->tick(watch->hooks->context);
            tick_ms = clock_now_ms() + TICK_MS;
        }
        if (events[0].revents)
            forward_signals(watch);
        if (events[2].revents & POLLIN && watch->hooks->supervise(watch->hooks->context, err) < 0)
            return -1;
        launch->is_supervising |= events[2].revents != 0;
        if (events[2].revents)
            events[2].fd = -1;
        if (events[3].revents && events[3].fd == watch->waiter_fd)
            events[3].fd = watch->drained_fd;
        else if (events[3].revents && read(events[3].fd, dropped, sizeof dropped) <= 0 && errno != EAGAIN)
            events[3].fd = -1;
        if (!events[1].revents)
            continue;
        if (!channel_receive(launch->channel, message, NULL))
            return error_set(err, CORDON_E_SUPERVISOR,
                             "cordon's keeper process was killed, and the command with it; run the command again");
        if (message->type == MESSAGE_EXITED || message->type == MESSAGE_ABANDON)
            return 0;
        if (watch->hooks->stopped)
            watch->hooks->stopped(watch->hooks->context, message->type == MESSAGE_STOPPED ? message->value : 0);
        else if (message->type == MESSAGE_STOPPED)
            stop_too(watch, message->value);
    }
}

/* A shell inside takes the terminal for its jobs, and cannot always give it back. */
static void restore_foreground(const struct launch *launch)
{
    pid_t foreground = launch->was_foreground ? tcgetpgrp(launch->tty_fd) : -1;

    if (foreground > 0 && foreground != getpgrp() && kill(-foreground, 0) < 0 && errno == ESRCH)
        tcsetpgrp(launch->tty_fd, getpgrp());
}

static struct outcome outcome_of(const struct watch *watch, const struct message *message)
{
    struct outcome outcome = { .exec_error = message->os_error,
                               .limit = limiter_culprit(&watch->launch->limiter, message->value),
                               .timed_out = message->timed_out,
                               .aborted = message->aborted,
                               .lingers = message->lingers };
    sigset_t pending;

    sigpending(&pending);
    outcome.signal = WIFSIGNALED(message->value) ? WTERMSIG(message->value) : 0;
    outcome.code = outcome.signal ? EXIT_SIGNALLED + outcome.signal : WEXITSTATUS(message->value);
    outcome.interrupted = outcome.signal == SIGINT && (watch->got_interrupt || sigismember(&pending, SIGINT));
    if (outcome.timed_out)
        outcome.code = EXIT_TIMED_OUT;
    return outcome;
}

/* In a session's namespaces the orphans of a keeper fall to init, where only the session's end finds them. */
static int see_out(struct watch *watch, struct message *message, struct cordon_error *err)
{
    struct launch *launch = watch->launch;
    const struct backend *backend = launch->orders.backend;
    sigset_t all;

    sigfillset(&all);
    AUTO_CLOSE int signals = watch->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    int result = signals < 0 ? error_from_errno(err, CORDON_E_SUPERVISOR, "cannot wait for signals")
                             : await_exit(watch, message, err);
    if (!watch->lingers && launch->session.roster_fd >= 0)
        roster_note_command(launch->session.roster_fd, false);
    if (watch->hooks->tick)
        watch->hooks->tick(watch->hooks->context);
    if (result == 0 && (message->lingers || launch_may_end_late(launch)))
        return 0;
    launch_await_keeper(launch);
    if (result < 0 && !backend->keeper_is_init && backend->has_own_root)
        session_end(&launch->session);
    if (result < 0 && !backend->keeper_is_init)
        reaper_kill_descendants();
    return result;
}

int watch_run(struct launch *launch, const struct watch_hooks *hooks, struct outcome *out, struct cordon_error *err)
{
    struct watch watch = { .launch = launch, .hooks = hooks, .drained_fd = -1, .waiter_fd = -1 };
    struct message message;

    watch_let_go_of_streams(&launch->inherited);
    int result = see_out(&watch, &message, err);
    restore_foreground(launch);
    if (result == 0)
        *out = outcome_of(&watch, &message);
    return result;
}

void watch_jobs(struct launch *launch, const struct watch_hooks *hooks, int terminal_fd)
{
    struct watch watch = { .launch = launch,
                           .hooks = hooks,
                           .lingers = true,
                           .drained_fd = terminal_fd,
                           .waiter_fd = launch->orders.lifelines[LIFELINE_WAITER] };
    struct cordon_error ignored;
    struct message message;

    see_out(&watch, &message, &ignored);
}

void watch_pass_on_interrupt(bool was_relayed, bool was_received)
{
    sigset_t interrupt = set_of(SIGINT);

    /* The real terminal passed the key on as a byte, so the rest of this process group has had no signal. */
    if (was_relayed)
        kill(0, SIGINT);
    if (!was_relayed && !was_received)
        return;
    sigaction(SIGINT, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    raise(SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
}
