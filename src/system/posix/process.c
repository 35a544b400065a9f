/* Children and signals, where there are signals. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/exit_status.h"
#include "system/system.h"

pid_t system_spawn(const char *program, char *const *argv, char *const *envp, const int streams[3], int held_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    pid_t pid = -1;

    if ((errno = posix_spawn_file_actions_init(&actions)))
        return -1;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    int error = 0;
    for (int i = 0; i < 3 && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    /* Not every system clears close-on-exec for a descriptor that keeps its number. */
    if (!error && held_fd >= 0)
        error = posix_spawn_file_actions_adddup2(&actions, held_fd, held_fd == 3 ? 4 : 3);
    error = error ? error : posix_spawn(&pid, program, &actions, &attributes, argv, envp);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = error;
    return error ? -1 : pid;
}

int system_wait(pid_t child)
{
    int status;

    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}

void system_keep_statuses(void)
{
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
}

static void drop_if_pending(int signal_number)
{
    sigset_t set;

    if (sigpending(&set) < 0 || !sigismember(&set, signal_number))
        return;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    sigwait(&set, &signal_number);
}

void system_hold_write_signals(bool holds)
{
    static sigset_t before;
    sigset_t set;

    if (holds) {
        sigemptyset(&set);
        sigaddset(&set, SIGPIPE);
        sigaddset(&set, SIGXFSZ);
        sigprocmask(SIG_BLOCK, &set, &before);
        return;
    }
    drop_if_pending(SIGPIPE);
    drop_if_pending(SIGXFSZ);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void system_hold_all_signals(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}
