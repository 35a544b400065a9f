/* The namespaces of a session. Each of its commands adds a mount namespace of its own. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/fd.h"

static const struct {
    const char *link;
    int flag;
} kinds[SHARED_NAMESPACES] = {
    [SHARED_USERS] = { "/ns/user", CLONE_NEWUSER }, [SHARED_PIDS] = { "/ns/pid", CLONE_NEWPID },
    [SHARED_IPC] = { "/ns/ipc", CLONE_NEWIPC },     [SHARED_HOST_NAME] = { "/ns/uts", CLONE_NEWUTS },
    [SHARED_NETWORK] = { "/ns/net", CLONE_NEWNET },
};

/* Says something, and gives the answer. */
static bool exchange(int link, bool said, bool *answer)
{
    return send(link, &said, sizeof said, MSG_NOSIGNAL) > 0 && recv(link, answer, sizeof *answer, 0) > 0;
}

/* It still has the host's mounts, so it is out of every command's reach before the first can come. */
static _Noreturn void become_init(int link)
{
    bool ignored;

    prctl(PR_SET_NAME, "sandbox-init", 0, 0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || recv(link, &ignored, sizeof ignored, 0) <= 0 ||
        !exchange(link, network_unshare() >= 0, &ignored) || identity_drop_privileges(NULL) < 0 ||
        sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL) < 0 ||
        send(link, &(bool){ true }, sizeof(bool), MSG_NOSIGNAL) < 0)
        _exit(1);
    fd_close_from(0);
    for (;;)
        pause();
}

static int take_namespaces(struct arena *arena, pid_t init, int link, int out[SHARED_NAMESPACES])
{
    char path[FD_NAME_BYTES];
    bool has_network, is_ready;

    if (identity_map_process(arena, init) < 0 || !exchange(link, true, &has_network))
        return -1;
    for (int i = 0; i < (has_network ? SHARED_NAMESPACES : SHARED_NETWORK); i++)
        if ((out[i] = open(fd_numbered_name(path, "/proc/", (unsigned)init, kinds[i].link), O_RDONLY | O_CLOEXEC)) < 0)
            return -1;
    return exchange(link, true, &is_ready) ? 0 : -1;
}

pid_t backend_make_shared(struct arena *arena, int out[SHARED_NAMESPACES])
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    AUTO_CLOSE int ours = ends[0];
    pid_t init =
        (pid_t)syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | SIGCHLD, 0, 0, 0, 0);
    if (init == 0) {
        close(ours);
        become_init(ends[1]);
    }
    fd_close(&ends[1]);
    if (init < 0 || take_namespaces(arena, init, ours, out) == 0)
        return init;

    int cause = errno;
    for (int i = 0; i < SHARED_NAMESPACES; i++)
        fd_close(&out[i]);
    kill(init, SIGKILL);
    waitpid(init, NULL, 0);
    errno = cause;
    return -1;
}

int shared_enter(const int shared[SHARED_NAMESPACES], int kind)
{
    return setns(shared[kind], kinds[kind].flag);
}
