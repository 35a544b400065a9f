/* Makes system calls on a caller's behalf. */
#include "supervisor/deputy.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/domains.h"

enum {
    RESTART_IF_ALLOWED = 512, /* The kernel's ERESTARTSYS: it restarts the call or gives EINTR, as the handler asks. */
    MAX_ERRANDS = 1024,
    CHECK_INTERVAL_NS = 10 * 1000 * 1000,
};

struct work {
    long (*run)(void *argument);
    void *argument;
    bool is_limited;
    uint32_t capabilities;
};

static long run_work(void *argument)
{
    const struct work *work = argument;

    if (work->is_limited && capability_set_effective(work->capabilities) < 0)
        return -EPERM;
    long result = work->run(work->argument);
    if (work->is_limited)
        capability_set_effective(~0U);
    return result;
}

static long run_as_caller(struct call *call, struct work work, bool creates, bool ignores_landlock)
{
    struct supervisor *supervisor = call->supervisor;
    struct caller_status status;
    struct domain *domain = NULL;

    work.is_limited = supervisor->saw_capset;
    if ((creates || work.is_limited) && caller_status(call, &status) < 0)
        return -EACCES;
    if (work.is_limited)
        work.capabilities = (uint32_t)caller_status_field(&status, "\nCapEff:", 16);
    /* Everything about the caller has been read by now. If it still waits, all of that was about the right thread. */
    if ((!ignores_landlock && !domain_of_caller(call, &domain)) || !call_is_waiting(call))
        return -EACCES;

    if (creates)
        umask((mode_t)caller_status_field(&status, "\nUmask:", 8));
    long result = domain_run(domain, run_work, &work);
    if (creates)
        umask(supervisor->own_umask);
    return result;
}

static long run_deed(void *argument)
{
    const struct deed *deed = argument;
    const long *words = deed->arguments;
    long result = syscall(deed->number, words[0], words[1], words[2], words[3], words[4], words[5]);

    return result < 0 ? -errno : result;
}

long deputy_do(struct call *call, struct deed deed)
{
    return run_as_caller(call, (struct work){ .run = run_deed, .argument = &deed }, deed.creates,
                         deed.ignores_landlock);
}

long deputy_run(struct call *call, long (*run)(void *argument), void *argument, bool creates)
{
    return run_as_caller(call, (struct work){ .run = run, .argument = argument }, creates, false);
}

struct errand *errand_new(const struct call *call)
{
    struct errand *errand = call->supervisor->errands < MAX_ERRANDS ? calloc(1, sizeof *errand) : NULL;

    if (!errand)
        return NULL;
    errand->call = *call;
    call->supervisor->errands++;
    return errand;
}

static void close_fds(struct errand *errand)
{
    EACH(fd, errand->fds)
        fd_close(fd);
}

void errand_free(struct errand **errand)
{
    if (!*errand)
        return;
    (*errand)->call.supervisor->errands--;
    close_fds(*errand);
    arena_free(&(*errand)->arena);
    free(*errand);
    *errand = NULL;
}

int errand_keep(struct errand *errand, int fd)
{
    int *kept = fd < 0 ? NULL : LIST_ADD(&errand->arena, errand->fds);

    if (kept)
        return *kept = fd;
    if (fd >= 0)
        close(fd);
    return fd < 0 ? fd : -ENOMEM;
}

/* The error with which a signal would have ended the caller's own wait, or 0. */
static int interruption(const struct call *call)
{
    struct caller_status status;
    char path[FD_NAME_BYTES];

    fd_read_small(AT_FDCWD, fd_numbered_name(path, "/proc/", call->notice.pid, "/status"), status.text,
                  sizeof status.text);
    if (!call_is_waiting(call))
        return EINTR;
    uint64_t wanted = ~caller_status_field(&status, "\nSigBlk:", 16);
    bool is_shared = caller_status_field(&status, "\nShdPnd:", 16) & wanted;
    if (caller_status_field(&status, "\nSigPnd:", 16) & wanted ||
        (is_shared && caller_status_field(&status, "\nThreads:", 10) == 1))
        return RESTART_IF_ALLOWED;
    /* A signalled thread waits on uninterruptibly. But another may take the signal, and then no restart is due. */
    return is_shared && strstr(status.text, "\nState:\tD") ? EINTR : 0;
}

static void on_wake_up(int signal_number)
{
    (void)signal_number;
}

static void *block_in_call(void *argument)
{
    struct errand *errand = argument;
    sigset_t wake_up;

    sigemptyset(&wake_up);
    sigaddset(&wake_up, SIGRTMAX);
    pthread_sigmask(SIG_UNBLOCK, &wake_up, NULL);
    errand->result = run_deed(&errand->deed);
    return NULL;
}

static long await_errand(struct errand *errand)
{
    pthread_t blocked;
    int reason = 0;

    if (thread_spawn(block_in_call, errand, &blocked) != 0)
        return -ENOMEM;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        /* However many wait, the checks take a small share of a processor. */
        until.tv_nsec += CHECK_INTERVAL_NS * (1L + errand->call.supervisor->errands / 16);
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if (pthread_timedjoin_np(blocked, NULL, &until) == 0)
            return errand->result == -EINTR && reason ? -reason : errand->result;
        reason = reason ? reason : interruption(&errand->call);
        if (reason)
            pthread_kill(blocked, SIGRTMAX);
    }
}

static void *run_errand(void *argument)
{
    AUTO_ERRAND struct errand *errand = argument;
    long result = await_errand(errand);

    close_fds(errand);
    call_reply(&errand->call, errand->finish ? errand->finish(errand, result) : result);
    return NULL;
}

/* A new thread inherits the Landlock domain and the capabilities of the one that makes it. */
static long spawn_errand(void *errand)
{
    sigaction(SIGRTMAX, &(struct sigaction){ .sa_handler = on_wake_up }, NULL);
    return thread_spawn(run_errand, errand, NULL) == 0 ? 0 : -ENOMEM;
}

long errand_start(struct errand **errand)
{
    struct call call = (*errand)->call;
    long result = run_as_caller(&call, (struct work){ .run = spawn_errand, .argument = *errand }, false,
                                (*errand)->deed.ignores_landlock);

    if (result < 0)
        return result;
    *errand = NULL;
    return REPLY_SENT;
}
