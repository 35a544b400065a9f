/* Linux's two back ends, as tables of steps. */
#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/capability.h"
#include "base/fd.h"

static int prepare(struct sandbox *sandbox, struct cordon_error *err)
{
    if (sandbox->plan->backend == BACKEND_NAMESPACES && !sandbox->shared && identity_prepare_maps(sandbox, err) < 0)
        return -1;
    if (sandbox->plan->host.is_root)
        capability_count();
    return ruleset_create(sandbox, err) < 0 ? -1 : filter_build(sandbox, err);
}

static pid_t fork_into_namespaces(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err)
{
    unsigned long flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | SIGCHLD;
    pid_t pid = (pid_t)syscall(SYS_clone, flags, 0, 0, 0, 0);

    (void)sandbox;
    if (pid == 0)
        entry.run(entry.context);
    if (pid < 0)
        return error_from_errno(err, errno == EAGAIN ? CORDON_E_SPAWN : CORDON_E_NAMESPACES,
                                "cannot create namespaces");
    return pid;
}

pid_t backend_fork_plainly(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err)
{
    pid_t pid = _Fork();

    (void)sandbox;
    if (pid == 0)
        entry.run(entry.context);
    return pid < 0 ? error_from_errno(err, CORDON_E_SPAWN, "cannot start a process") : pid;
}

int network_unshare(void)
{
    struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };

    if (unshare(CLONE_NEWNET) < 0)
        return -1;
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) < 0 ? -1 : fd_take(&fd);
}

static int isolate_network(struct sandbox *sandbox)
{
    bool has_joined = sandbox->shared && sandbox->shared[SHARED_NETWORK] >= 0;

    if (sandbox->plan->network != NETWORK_NAMESPACE || has_joined)
        return 0;
    return (sandbox->network_fd = network_unshare()) < 0 ? -1 : 0;
}

/* Or the keeper's /proc/PID/net would show the host's connections. */
static int join_network(struct sandbox *sandbox)
{
    if (sandbox->network_fd < 0)
        return 0;
    AUTO_CLOSE int socket_fd = sandbox->network_fd;
    sandbox->network_fd = ioctl(socket_fd, SIOCGSKNS);
    return sandbox->network_fd < 0 ? -1 : setns(sandbox->network_fd, CLONE_NEWNET);
}

/* In a session the ids are mapped already, and the usher detaches. */
static const struct step namespace_opening[] = {
    { CORDON_E_ID_MAP, "map the user's ids", identity_map_self },
    { CORDON_E_MOUNT, "mount in a user namespace", view_detach },
};

static const struct step namespace_building[] = {
    { CORDON_E_MOUNT, "mount", view_build },
    { CORDON_E_ROOT, "change to the sandbox's root", view_enter },
    { CORDON_E_LANDLOCK, "add a Landlock rule", ruleset_add_inside_rules },
};

/* These are as slow as the mounts, and do not depend on them. */
static const struct step preparing[] = {
    { CORDON_E_NETWORK, "set up a private network", isolate_network },
    { CORDON_E_PRIVILEGE, "drop privileges", identity_drop_privileges },
    { CORDON_E_SECCOMP, "load the seccomp filter", filter_load },
};

static const struct step namespace_closing[] = {
    { CORDON_E_NETWORK, "enter the private network", join_network },
    { CORDON_E_PRIVILEGE, "drop privileges", identity_drop_keepers_privileges },
    /* Both lead into the host's mounts until they are opened again, which must need no privilege. */
    { CORDON_E_CWD, "enter the working directory", view_enter_cwd },
    { CORDON_E_DESCRIPTORS, "open an inherited directory again inside the sandbox", view_reopen_directories },
};

static const struct step landlock_closing[] = {
    { CORDON_E_PRIVILEGE, "drop privileges", identity_drop_keepers_privileges },
};

/* Not the keeper's step: outside the command's Landlock domain, it is safe from the command's signals and ptrace. */
static const struct step confining[] = {
    { CORDON_E_LANDLOCK, "enforce the Landlock rules", ruleset_enforce },
    { CORDON_E_ROOT, "keep the sandbox's root", view_part_from_keeper },
};

#define STEPS(table, skipped)                                                                                          \
    {                                                                                                                  \
        (table) + (skipped), COUNT_OF(table) - (skipped)                                                               \
    }
#define WITH_NAMESPACES                                                                                                \
    .prepare = prepare, .equip = ruleset_add_host_rules, .building = STEPS(namespace_building, 0),                     \
    .preparing = STEPS(preparing, 0), .closing = STEPS(namespace_closing, 0), .confining = STEPS(confining, 0),        \
    .has_own_root = true

static const struct backend namespaces = {
    WITH_NAMESPACES,
    .fork = fork_into_namespaces,
    .admit = identity_map_root,
    .opening = STEPS(namespace_opening, 0),
    .keeper_is_init = true,
};

static const struct backend shared_namespaces = {
    WITH_NAMESPACES,
    .fork = usher_fork,
};

/* Without Landlock only a PID namespace of its own keeps a command from tracing one that has more rights. */
static const struct backend shared_network = {
    WITH_NAMESPACES,
    .fork = usher_fork,
    .keeper_is_init = true,
};

static const struct backend landlock = {
    .prepare = prepare,
    .fork = backend_fork_plainly,
    .equip = ruleset_add_host_rules,
    .preparing = STEPS(preparing, 1),
    .closing = STEPS(landlock_closing, 0),
    .confining = { confining, 1 },
};

/* The runner has made the namespaces and the mounts, and has started the keeper there. */
static const struct backend inside_runner = {
    .prepare = filter_build,
    .preparing = STEPS(preparing, 1),
    .closing = STEPS(namespace_closing, 1),
    .confining = STEPS(confining, 1),
    .has_own_root = true,
    .keeper_is_init = true,
};

const struct backend *backend_for(const struct sandbox *sandbox)
{
    if (sandbox->plan->backend == BACKEND_RUNNER)
        return &inside_runner;
    if (sandbox->plan->backend != BACKEND_NAMESPACES)
        return &landlock;
    return !sandbox->shared ? &namespaces : sandbox->plan->landlock_abi ? &shared_namespaces : &shared_network;
}

void sandbox_release(struct sandbox *sandbox)
{
    fd_close(&sandbox->ruleset_fd);
    fd_close(&sandbox->root_fd);
    fd_close(&sandbox->network_fd);
    fd_close(&sandbox->listener_fd);
}

/* The supervisor finds a caller by its number, so /proc must belong to this PID namespace. */
static bool proc_is_ours(void)
{
    char self[16] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

static bool is_internet_socket(int fd)
{
    int domain = AF_UNSPEC;

    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){ sizeof domain });
    return domain == AF_INET || domain == AF_INET6;
}

void backend_survey(const inherited_list *inherited, struct host *out)
{
    *out = (struct host){
        .landlock_abi = ruleset_kernel_abi(),
        .namespaces = true,
        .fresh_proc = true,
        /* With nothing to work on, these calls fail in these ways unless a filter refuses them first. */
        .listener = syscall(SYS_openat2, -1, "", NULL, 0) < 0 && errno == EINVAL && proc_is_ours(),
        .fetches_fds = syscall(SYS_pidfd_getfd, -1, -1, 0) < 0 && errno == EBADF,
        .is_root = geteuid() == 0,
        .pid = getpid(),
    };
    EACH(file, *inherited) {
        out->inherits_read_only_file |= S_ISREG(file->mode) && (file->flags & O_ACCMODE) == O_RDONLY;
        out->inherits_internet_socket |= S_ISSOCK(file->mode) && is_internet_socket(file->fd);
    }
}
