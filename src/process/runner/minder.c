/* The runner's parent. Whatever the runner does, neither it nor anything that it starts outlives the run. */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/linux/apparmor.h"
#include "process/linux/reaper.h"
#include "process/outcome.h"
#include "process/runner/handover.h"

/* The command must be born into the caller's process group, so the runner is there too, and gets its signals. */
static void ignore_signals(void)
{
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD)
            sigaction(number, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void give_up(const struct minder_orders *orders)
{
    const char *reason = strerrordesc_np(errno);

    if (reason)
        fd_write_all(orders->output_fd, reason, strlen(reason));
    _exit(EXIT_NOT_EXECUTABLE);
}

/* It starts in "/", so that no relative path among its words leads into the workspace. */
static _Noreturn void become_runner(const struct minder_orders *orders)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    for (size_t i = 0; i < orders->passed_count; i++)
        if (orders->passed_fds[i] >= 0 && fcntl(orders->passed_fds[i], F_SETFD, 0) < 0)
            give_up(orders);
    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(orders->output_fd, STDOUT_FILENO) < 0 ||
        dup2(orders->output_fd, STDERR_FILENO) < 0 || chdir("/") < 0)
        give_up(orders);
    ignore_signals();
    apparmor_leave_profile();
    execve(orders->program->path, orders->argv, orders->program->envp);
    give_up(orders);
}

static int await_runner(pid_t runner, int link)
{
    struct signalfd_siginfo info;
    int64_t deadline_ms = 0;
    int status = SIGKILL;
    sigset_t child;
    char byte;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    struct pollfd events[] = { { signalfd(-1, &child, 0), POLLIN, 0 }, { link, POLLIN, 0 } };
    while (events[0].fd >= 0 && waitpid(runner, &status, WNOHANG) == 0 && clock_wait_ms(deadline_ms) != 0) {
        if (poll(events, COUNT_OF(events), clock_wait_ms(deadline_ms)) <= 0)
            continue;
        if (events[0].revents && read(events[0].fd, &info, sizeof info) < 0)
            break;
        if (events[1].revents) {
            deadline_ms = clock_now_ms() + (read(link, &byte, 1) == 1 ? 0 : GRACE_MS);
            events[1].fd = -1;
        }
    }
    return status;
}

void minder_main(const struct minder_orders *orders)
{
    prctl(PR_SET_NAME, "sandbox-minder", 0, 0, 0); /* So that `pkill cordon` leaves it to clean up. */
    pid_t runner = prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 ? -1 : _Fork();

    if (runner < 0)
        give_up(orders);
    if (runner == 0)
        become_runner(orders);
    setsid(); /* To outlive a SIGKILL sent to the caller's group. */
    int status = fd_arrange((int[]){ orders->link }, 1) < 0 ? SIGKILL : await_runner(runner, STDIN_FILENO);
    reaper_kill_descendants();
    _exit(WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status));
}
