/* The process between cordon and the command. */
#include "process/linux/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/futex.h"
#include "base/linux/placement.h"
#include "process/linux/channel.h"
#include "process/linux/own_work.h"
#include "process/linux/reaper.h"
#include "process/outcome.h"

enum { COMMAND_STACK_BYTES = 64 * 1024 };

/* The kernel sets STAGE_GONE when the command's process execs or dies. */
enum { STAGE_GONE, STAGE_PREPARING, STAGE_PREPARED, STAGE_STUMBLED, STAGE_CONFINING, STAGE_CONFINED, STAGE_RELEASED };

struct keeper {
    const struct keeper_orders *orders;
    int child_signals;
    pid_t self, command;
    pid_t callers_group;
    int status;
    bool has_released, command_ended, timed_out, aborted, lingers;
    struct reaper_asked asked;

    /* The command's process shares memory, errno included, until it execs; the stages make the two take turns. */
    atomic_int stage;
    const struct step *failed_step;
    int os_error;
};

static const struct step starting = { CORDON_E_SPAWN, "start the command's process", NULL };
static const struct step limiting = { CORDON_E_LIMIT, "set the command's limits", NULL };
static const struct step taking_terminal = { CORDON_E_TERMINAL, "take the command's terminal", NULL };

static _Noreturn void finish(const struct keeper *keeper, const struct message *last)
{
    const struct keeper_orders *orders = keeper->orders;

    /* The reaper goes by /proc, which may not be the sandbox's yet. */
    if (keeper->command > 0 && !keeper->has_released && kill(keeper->command, SIGKILL) == 0)
        waitpid(keeper->command, NULL, 0);
    if (!orders->backend->keeper_is_init)
        reaper_kill_descendants();
    else if (!last && getpid() == 1)
        kill(-1, SIGKILL);
    if (orders->scratch)
        dir_remove_tree(AT_FDCWD, orders->scratch);
    if (last)
        channel_send(orders->channel, last, NULL);
    else if (orders->report_fd >= 0 && keeper->command && !keeper->lingers)
        fd_write_all(orders->report_fd, orders->last_words, strlen(orders->last_words));
    /* Exiting unmounts, and cordon would queue behind that for this processor. In a session it need not wait. */
    if (orders->may_linger)
        sched_yield();
    _exit(0);
}

static _Noreturn void fail(const struct keeper *keeper, const struct step *step, int os_error)
{
    size_t failed_mount = keeper->orders->sandbox->failed_mount;
    finish(keeper, &(struct message){
                       .type = MESSAGE_FAILED, .os_error = os_error, .step = step, .failed_mount = failed_mount });
}

static struct message await_cordon(const struct keeper *keeper)
{
    struct message message;

    if (!channel_receive(keeper->orders->channel, &message, NULL))
        finish(keeper, NULL);
    if (message.type == MESSAGE_ABANDON)
        finish(keeper, &message);
    return message;
}

static const struct step *first_failure(struct steps steps, struct sandbox *sandbox)
{
    EACH(step, steps)
        if (step->run(sandbox) < 0)
            return step;
    return NULL;
}

static void take_steps(const struct keeper *keeper, struct steps steps)
{
    const struct step *failed = first_failure(steps, keeper->orders->sandbox);

    if (failed)
        fail(keeper, failed, errno);
}

static void await_keeper(struct keeper *keeper, int stage)
{
    futex_set(&keeper->stage, stage);
    while (!futex_await_change(&keeper->stage, stage)) {
    }
}

static void exit_if_failed(struct keeper *keeper, const struct step *failed)
{
    if (!failed)
        return;
    keeper->failed_step = failed;
    keeper->os_error = errno;
    _exit(1);
}

/* The keeper is at work meanwhile, so the cause of a failure is only certain when the step is taken again. */
static void prepare_command(struct keeper *keeper)
{
    const struct keeper_orders *orders = keeper->orders;
    struct steps left = orders->backend->preparing;
    bool is_limited = limiter_enter(orders->limiter) == 0;
    const struct step *failed = is_limited ? first_failure(left, orders->sandbox) : left.items;

    if (is_limited && !failed)
        return;
    await_keeper(keeper, STAGE_STUMBLED);
    exit_if_failed(keeper, !is_limited && limiter_enter(orders->limiter) < 0 ? &limiting : NULL);
    left.count -= (size_t)(failed - left.items);
    left.items = failed;
    exit_if_failed(keeper, first_failure(left, orders->sandbox));
}

static int command_main(void *argument)
{
    struct keeper *keeper = argument;
    const struct keeper_orders *orders = keeper->orders;

    /* In case cordon and the keeper are killed together. Under namespaces the kernel sees to it. */
    if (!orders->backend->keeper_is_init &&
        (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || getppid() != keeper->self))
        _exit(1);
    prepare_command(keeper);
    await_keeper(keeper, STAGE_PREPARED);
    exit_if_failed(keeper, first_failure(orders->backend->confining, orders->sandbox));
    await_keeper(keeper, STAGE_CONFINED);
    if (!orders->program)
        _exit(0);
    sigaction(SIGCHLD, &orders->on_child, NULL);
    sigprocmask(SIG_SETMASK, &orders->signal_mask, NULL);
    if (orders->program->work.run)
        own_work_do(orders->program->work);
    keeper->os_error = program_exec(orders->program);
    _exit(1);
}

static void forward_signal(const struct keeper *keeper)
{
    struct message message = await_cordon(keeper);

    if (keeper->command_ended)
        return;
    if (keeper->orders->has_own_group && (message.type == MESSAGE_GROUP_SIGNAL || message.value == SIGCONT))
        kill(-keeper->command, message.value);
    else if (message.type == MESSAGE_SIGNAL || getpgid(keeper->command) != keeper->callers_group)
        kill(keeper->command, message.value);
}

static void await_stage_after(struct keeper *keeper, int stage)
{
    while (!futex_await_change(&keeper->stage, stage))
        if (poll(&(struct pollfd){ keeper->orders->channel, POLLIN, 0 }, 1, 0) > 0)
            forward_signal(keeper);
}

static void let_command_go_on(struct keeper *keeper, int from, int to)
{
    if (atomic_compare_exchange_strong(&keeper->stage, &from, to))
        syscall(SYS_futex, &keeper->stage, FUTEX_WAKE, 1, NULL, NULL, 0);
    await_stage_after(keeper, to);
}

static void expect_stage(const struct keeper *keeper, int stage)
{
    if (keeper->stage != stage)
        fail(keeper, keeper->failed_step ? keeper->failed_step : &starting,
             keeper->os_error ? keeper->os_error : ESRCH);
}

/* The keeper leads the new session: the kernel ignores Ctrl-Z for a group whose parent is in another. */
static void give_own_group(const struct keeper *keeper)
{
    int terminal = keeper->orders->terminal_fd;

    if (setpgid(keeper->command, keeper->command) < 0 || (terminal >= 0 && tcsetpgrp(terminal, keeper->command) < 0))
        fail(keeper, &taking_terminal, errno);
}

/* Those sent to the caller's group before the command was in it. It has them blocked, so none arrives twice. */
static void pass_on_early_signals(const struct keeper *keeper)
{
    sigset_t pending;

    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD && sigismember(&pending, number) == 1)
            kill(keeper->command, number);
}

/* Sharing the descriptor table hands the listener over with no call that the filter could trap. */
static void start_command(struct keeper *keeper)
{
    static alignas(16) char stack[COMMAND_STACK_BYTES];
    const struct keeper_orders *orders = keeper->orders;
    int flags =
        CLONE_VM | CLONE_FILES | (orders->backend->has_own_root ? CLONE_FS : 0) | CLONE_CHILD_CLEARTID | SIGCHLD;

    if ((orders->has_own_group && setsid() < 0) ||
        (orders->terminal_fd >= 0 && ioctl(orders->terminal_fd, TIOCSCTTY, 0) < 0))
        fail(keeper, &taking_terminal, errno);
    keeper->stage = STAGE_PREPARING;
    keeper->command = clone(command_main, stack + sizeof stack, flags, keeper, NULL, NULL, &keeper->stage);
    if (keeper->command < 0)
        fail(keeper, &starting, errno);
    /* The command stays in the caller's group. The keeper leaves it, to outlive a SIGKILL sent there. */
    if (!orders->has_own_group) {
        setsid();
        pass_on_early_signals(keeper);
    }
    placement_send_away(keeper->command);
}

static void confine_command(struct keeper *keeper)
{
    const struct backend *backend = keeper->orders->backend;

    take_steps(keeper, backend->building);
    await_cordon(keeper);
    await_stage_after(keeper, STAGE_PREPARING);
    let_command_go_on(keeper, STAGE_STUMBLED, STAGE_PREPARING);
    expect_stage(keeper, STAGE_PREPARED);
    take_steps(keeper, backend->closing);
    if (keeper->orders->has_own_group)
        give_own_group(keeper);
    let_command_go_on(keeper, STAGE_PREPARED, STAGE_CONFINING);
    expect_stage(keeper, STAGE_CONFINED);
}

static void release_command(struct keeper *keeper)
{
    const struct keeper_orders *orders = keeper->orders;
    const struct sandbox *sandbox = orders->sandbox;

    if (channel_send(orders->channel, &(struct message){ .type = MESSAGE_READY },
                     (int[]){ sandbox->root_fd, sandbox->network_fd, sandbox->listener_fd }) < 0)
        fail(keeper, &starting, errno);
    if (orders->wait_before_exec)
        await_cordon(keeper);
    keeper->has_released = true;
    let_command_go_on(keeper, STAGE_CONFINED, STAGE_RELEASED);

    /* Or a reader would not see the end of a stream that the command has closed. */
    EACH(file, *sandbox->inherited)
        close(file->fd);
}

/* Returns whether any child is left. */
static bool reap(struct keeper *keeper)
{
    struct signalfd_siginfo info;
    int status;
    pid_t pid;

    if (read(keeper->child_signals, &info, sizeof info) < 0 && errno != EAGAIN)
        return true;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
        if (pid != keeper->command || keeper->command_ended)
            continue;
        if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
            struct message message = { .type = WIFSTOPPED(status) ? MESSAGE_STOPPED : MESSAGE_CONTINUED,
                                       .value = WSTOPSIG(status) };
            channel_send(keeper->orders->channel, &message, NULL);
            continue;
        }
        keeper->command_ended = true;
        keeper->status = status;
    }
    return pid == 0;
}

/* A process that has the command's number after its end is a stranger, and so is its group. */
static void ask_own_group(struct keeper *keeper)
{
    if (keeper->command_ended && getpgid(keeper->command) >= 0)
        return;
    keeper->asked.group = keeper->command;
    kill(-keeper->command, SIGTERM);
    kill(-keeper->command, SIGCONT);
}

static void ask_to_end(struct keeper *keeper)
{
    if (!keeper->orders->backend->keeper_is_init) {
        if (keeper->orders->has_own_group && !keeper->timed_out)
            ask_own_group(keeper);
        reaper_ask_children(&keeper->asked);
    } else if (!keeper->timed_out && getpid() == 1) {
        kill(-1, SIGTERM);
        kill(-1, SIGCONT);
    }
    keeper->timed_out = true;
}

static bool take_lifelines(struct pollfd lifelines[LIFELINE_COUNT])
{
    bool has_ended = false;

    for (int i = 0; i < LIFELINE_COUNT; i++)
        has_ended |= lifelines[i].revents != 0;
    for (int i = 0; has_ended && i < LIFELINE_COUNT; i++)
        lifelines[i].fd = -1;
    return has_ended;
}

/*
 * Waits for the command, or once it lingers for all descendants, and gives whether any is left. After a time-out or an
 * abort, everything gets SIGTERM and a moment to clean up; git, for one, removes its locks.
 */
static bool await_end(struct keeper *keeper)
{
    const struct keeper_orders *orders = keeper->orders;
    struct pollfd events[2 + LIFELINE_COUNT] = { { keeper->child_signals, POLLIN, 0 }, { orders->channel, POLLIN, 0 } };
    int64_t deadline_ms = orders->timeout_ms && !keeper->lingers ? clock_now_ms() + orders->timeout_ms : 0;

    for (int i = 0; i < LIFELINE_COUNT; i++)
        events[2 + i] =
            (struct pollfd){ keeper->lingers && i >= orders->lasting_lifelines ? -1 : orders->lifelines[i], POLLIN, 0 };
    while (!keeper->command_ended || keeper->timed_out || keeper->lingers) {
        if (poll(events, COUNT_OF(events), clock_wait_ms(deadline_ms)) < 0 && errno != EINTR)
            break;
        if (events[1].revents)
            forward_signal(keeper);
        if (events[0].revents && !reap(keeper))
            return false;
        bool is_over = keeper->command_ended && !keeper->lingers;
        if (take_lifelines(events + 2) && !is_over && !keeper->timed_out) {
            keeper->aborted = true;
            deadline_ms = clock_now_ms();
        }
        bool is_due = clock_wait_ms(deadline_ms) == 0;
        if (is_due && (keeper->timed_out || is_over))
            break;
        if (is_due)
            deadline_ms += GRACE_MS;
        if (is_due || keeper->timed_out)
            ask_to_end(keeper);
    }
    return true;
}

/* A session's other commands could read cordon's arguments here, and `pkill -f` would take the keeper for the job. */
static void blank_arguments(void)
{
    enum { MOST_BYTES = 8 << 20 };
    char *start = program_invocation_name;
    size_t length = getauxval(AT_EXECFN) - (uintptr_t)start;

    if (length < MOST_BYTES)
        memset(start, 0, length);
}

/* Whoever waits for the end of the report, or of a lifeline, must not wait for the jobs. */
static void linger(struct keeper *keeper, struct message exited)
{
    const struct keeper_orders *orders = keeper->orders;

    keeper->lingers = exited.lingers = true;
    close(orders->report_fd);
    for (int i = orders->lasting_lifelines; i < LIFELINE_COUNT; i++)
        close(orders->lifelines[i]);
    if (channel_send(orders->channel, &exited, NULL) == 0)
        await_end(keeper);
}

void keeper_main(const struct keeper_orders *orders)
{
    static struct keeper keeper;
    const struct backend *backend = orders->backend;
    sigset_t child;

    keeper.orders = orders;
    keeper.self = getpid();
    prctl(PR_SET_NAME, "sandbox-keeper", 0, 0, 0); /* So that `pkill cordon` leaves it to clean up. */
    keeper.status = SIGKILL;
    keeper.callers_group = getpgrp();
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    keeper.child_signals = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    if (keeper.child_signals < 0 || (!backend->keeper_is_init && prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0))
        fail(&keeper, &starting, errno);

    if (orders->wait_before_start)
        await_cordon(&keeper);
    take_steps(&keeper, backend->opening);
    start_command(&keeper);
    confine_command(&keeper);
    release_command(&keeper);
    if (orders->lifelines[LIFELINE_SESSION] >= 0)
        blank_arguments();
    bool has_jobs = await_end(&keeper);
    struct message exited = { .type = MESSAGE_EXITED,
                              .value = keeper.status,
                              .os_error = keeper.os_error,
                              .timed_out = keeper.timed_out && !keeper.aborted,
                              .aborted = keeper.aborted };
    if (has_jobs && orders->may_linger && keeper.command_ended && !keeper.timed_out)
        linger(&keeper, exited);
    finish(&keeper, &exited);
}
