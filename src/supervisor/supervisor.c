/* The listener's loop. One thread takes every call, and passes any that could block to a thread of its own. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/fd.h"
#include "supervisor/call.h"
#include "supervisor/nested.h"
#include "supervisor/passage.h"
#include "supervisor/reach.h"

bool call_is_waiting(const struct call *call)
{
    int result;

    do
        result = ioctl(call->supervisor->setup.listener_fd, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->notice.id);
    while (result < 0 && errno == EINTR);
    return result == 0;
}

void call_reply(const struct call *call, long result)
{
    struct seccomp_notif_resp response = { .id = call->notice.id };

    if (result == REPLY_SENT)
        return;
    if (result == REPLY_CONTINUE)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (result < 0)
        response.error = (int)result;
    else
        response.val = result;
    /* Any other failure means that the caller has died. */
    while (ioctl(call->supervisor->setup.listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &response) < 0 && errno == EINTR) {
    }
}

/*
 * SECCOMP_ADDFD_FLAG_SEND would save a step. But the caller could then run on while this copy is still open, and meet
 * ETXTBSY; and if cordon were stopped during that ioctl, the caller's open() would return 0.
 */
long call_hand_over(const struct call *call, int fd, bool close_on_exec)
{
    struct seccomp_notif_addfd addition = { .id = call->notice.id,
                                            .srcfd = (unsigned)fd,
                                            .newfd_flags = close_on_exec ? O_CLOEXEC : 0 };
    long number;

    do
        number = ioctl(call->supervisor->setup.listener_fd, SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
    while (number < 0 && errno == EINTR);
    number = number < 0 ? -errno : number;
    close(fd);
    return number;
}

static long decide(struct call *call)
{
    long result = REPLY_AGAIN;

    while (result == REPLY_AGAIN)
        result = call->shape ? call->shape->handle(call) : -ENOSYS;
    return result;
}

void call_handle(struct call *call)
{
    call_reply(call, decide(call));
}

static bool receive(struct supervisor *supervisor, struct call *call)
{
    struct pollfd listener = { .fd = supervisor->setup.listener_fd };

    for (;;) {
        *call = (struct call){ .supervisor = supervisor };
        if (ioctl(listener.fd, SECCOMP_IOCTL_NOTIF_RECV, &call->notice) == 0)
            break;
        /* ENOENT: a signal took the call back, or no command is left. */
        if (errno != EINTR && (errno != ENOENT || poll(&listener, 1, 0) > 0))
            return false;
    }
    call->shape = table_find(call->notice.data.nr);
    return true;
}

static void *serve(void *argument)
{
    struct supervisor *supervisor = argument;
    struct call call;

    /* Every other thread of the supervisor descends from this one. */
    bool is_fit = capability_reduce(false) == 0;
    while (is_fit && receive(supervisor, &call)) {
        pthread_mutex_lock(&supervisor->lock);
        call_handle(&call);
        pthread_mutex_unlock(&supervisor->lock);
    }
    /* With commands left and nobody to serve them, the keeper must end them, which it does when cordon dies. */
    if (poll(&(struct pollfd){ .fd = supervisor->setup.listener_fd }, 1, 0) == 0)
        kill(getpid(), SIGKILL);
    return NULL;
}

void *supervisor_state(struct supervisor *supervisor, void *pointer_address, size_t size)
{
    void *state;

    memcpy(&state, pointer_address, sizeof state);
    if (!state) {
        state = arena_alloc(supervisor->policy->arena, size);
        memcpy(pointer_address, &state, sizeof state);
    }
    return state;
}

/* The command has its limits already. The deputy opens files for many processes, and applies each one's own. */
static void raise_limits(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

int supervisor_start(const struct supervisor_setup *setup, struct supervisor **out, struct cordon_error *err)
{
    /* Never freed: a thread may still be waiting for its lock when the process exits. */
    struct supervisor *supervisor = calloc(1, sizeof *supervisor);

    if (!supervisor)
        return error_no_memory(err);
    raise_limits();
    *supervisor = (struct supervisor){
        .setup = *setup,
        .plan = setup->plan,
        .policy = setup->plan->policy,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .host_root_fd = open("/", O_PATH | O_CLOEXEC),
        .own_fds = open("/proc/self/fd", O_PATH | O_CLOEXEC),
        .inside_diagnostics_fd = -1,
        .own_umask = umask(0),
        .fd_limit = (size_t)sysconf(_SC_OPEN_MAX),
    };
    umask(supervisor->own_umask);
    /* Its own, since the thread may wake after the launch has closed that one and another file has the number. */
    supervisor->setup.listener_fd = fcntl(setup->listener_fd, F_DUPFD_CLOEXEC, 0);
    supervisor->root_fd = setup->root_fd < 0 ? supervisor->host_root_fd : setup->root_fd;
    reach_index(supervisor);
    /* From Linux 6.6, caller and supervisor hand the processor straight to each other. */
    ioctl(setup->listener_fd, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    if (supervisor->host_root_fd < 0 || supervisor->own_fds < 0 ||
        (setup->plan->supervised &&
         (supervisor->setup.listener_fd < 0 || (errno = thread_spawn(serve, supervisor, NULL))))) {
        error_format(err, CORDON_E_SUPERVISOR, errno, "cannot start the supervisor");
        fd_close(&supervisor->host_root_fd);
        fd_close(&supervisor->own_fds);
        fd_close(&supervisor->setup.listener_fd);
        free(supervisor);
        return -1;
    }
    *out = supervisor;
    return 0;
}

int supervisor_open_gateway(struct supervisor *supervisor, struct cordon_error *err)
{
    pthread_mutex_lock(&supervisor->lock);
    int result = passage_gateway(supervisor) ? gateway_open(supervisor->gateway, err) : error_no_memory(err);
    pthread_mutex_unlock(&supervisor->lock);
    return result;
}

void supervisor_drain(struct supervisor *supervisor, int64_t deadline_ms, int lifeline_fd)
{
    pthread_mutex_lock(&supervisor->lock);
    struct gateway *gateway = supervisor->gateway;
    pthread_mutex_unlock(&supervisor->lock);
    if (gateway)
        gateway_drain(gateway, deadline_ms, lifeline_fd);
}

const struct supervisor_findings *supervisor_finish(struct supervisor *supervisor)
{
    pthread_mutex_lock(&supervisor->lock); /* So no further call is served. */
    nested_inspect(supervisor);
    return &supervisor->findings;
}

void supervisor_resume(struct supervisor *supervisor)
{
    pthread_mutex_unlock(&supervisor->lock);
}
