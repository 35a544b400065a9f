/*
 * Only children enter a PID namespace, and the supervisor must stay outside. So in a session an usher enters, and makes
 * the keeper its own sibling. It shares cordon's memory and descriptors, and can start before there is a plan.
 */
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "backend/linux/linux.h"
#include "base/fd.h"
#include "base/futex.h"
#include "base/linux/placement.h"

enum { STACK_BYTES = 256 * 1024, TURNS_BEFORE_SLEEP = 500 };

/* The kernel sets STAGE_GONE when the usher has exited. */
enum { STAGE_GONE, STAGE_WAITING, STAGE_FINISHING };

static struct usher {
    pid_t pid, parent, keeper;
    atomic_int stage;
    bool is_early;
    struct sandbox beginning;
    struct sandbox *sandbox;
    struct keeper_entry entry;
    enum cordon_code failure;
    int os_error;
} usher;

static int fail(enum cordon_code code)
{
    usher.failure = code;
    usher.os_error = errno;
    return 1;
}

static int fork_keeper(struct sandbox *sandbox)
{
    bool wants_network = sandbox->plan->network == NETWORK_NAMESPACE && sandbox->shared[SHARED_NETWORK] >= 0;
    bool has_own_pids = backend_for(sandbox)->keeper_is_init;
    struct placement placement;

    if ((!has_own_pids && shared_enter(sandbox->shared, SHARED_PIDS) < 0) ||
        (wants_network && shared_enter(sandbox->shared, SHARED_NETWORK) < 0))
        return fail(CORDON_E_SESSION);
    placement_hold(&placement);
    usher.keeper = (pid_t)syscall(SYS_clone, CLONE_PARENT | (has_own_pids ? CLONE_NEWPID : 0) | SIGCHLD, 0, 0, 0, 0);
    if (usher.keeper != 0)
        return usher.keeper < 0 ? fail(errno == EAGAIN ? CORDON_E_SPAWN : CORDON_E_SESSION) : 0;
    placement_release(&placement);
    sandbox->root_fd = usher.beginning.root_fd;
    usher.entry.run(usher.entry.context);
    return 1;
}

static int usher_main(void *unused)
{
    const int *shared = usher.beginning.shared;

    (void)unused;
    /* It may be older than cordon's own change of this, and the keeper must get its children's statuses. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    if (shared_enter(shared, SHARED_USERS) < 0 || shared_enter(shared, SHARED_IPC) < 0 ||
        shared_enter(shared, SHARED_HOST_NAME) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 ||
        getppid() != usher.parent || unshare(CLONE_NEWNS) < 0)
        return fail(CORDON_E_SESSION);
    if (view_detach(NULL) < 0 || (usher.is_early && view_begin(&usher.beginning) < 0))
        return fail(CORDON_E_MOUNT);
    /* The plan is usually a moment away, and a processor that has gone to sleep is slow to wake. */
    for (int turn = 0; turn < TURNS_BEFORE_SLEEP && usher.stage == STAGE_WAITING; turn++)
        sched_yield();
    while (usher.stage == STAGE_WAITING)
        syscall(SYS_futex, &usher.stage, FUTEX_WAIT, STAGE_WAITING, NULL, NULL, 0);
    return usher.sandbox ? fork_keeper(usher.sandbox) : 0;
}

/* Signals are blocked in it, and so in the keeper. */
static void start(const int *shared, const inherited_list *inherited, bool is_early)
{
    static alignas(16) char stack[STACK_BYTES];
    int flags = CLONE_VM | CLONE_FILES | CLONE_CHILD_CLEARTID | SIGCHLD;
    sigset_t all, before;

    usher = (struct usher){ .parent = getpid(),
                            .stage = STAGE_WAITING,
                            .is_early = is_early,
                            .beginning = { .inherited = inherited, .shared = shared, SANDBOX_UNSET },
                            .failure = CORDON_E_SPAWN };
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    usher.pid = clone(usher_main, stack + sizeof stack, flags, NULL, NULL, NULL, &usher.stage);
    if (usher.pid < 0)
        fail(CORDON_E_SPAWN);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void let_finish(void)
{
    int waiting = STAGE_WAITING;

    if (atomic_compare_exchange_strong(&usher.stage, &waiting, STAGE_FINISHING))
        syscall(SYS_futex, &usher.stage, FUTEX_WAKE, 1, NULL, NULL, 0);
    waitpid(usher.pid, NULL, 0);
    usher.pid = 0;
    fd_close(&usher.beginning.root_fd);
}

void backend_begin_early(const int shared[SHARED_NAMESPACES], const inherited_list *inherited)
{
    start(shared, inherited, true);
}

/* It is left to finish, since what it has open is open here. */
void backend_end_early(void)
{
    if (usher.pid > 0)
        let_finish();
}

pid_t usher_fork(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err)
{
    bool has_begun = usher.pid > 0;

    if (has_begun && !plan_has_usual_mounts(sandbox->plan))
        let_finish();
    /* One that has failed may have spoilt the policy, even if its work was not needed. */
    if (usher.pid <= 0 && !(has_begun && usher.os_error))
        start(sandbox->shared, sandbox->inherited, false);
    usher.sandbox = sandbox;
    usher.entry = entry;
    if (usher.pid > 0)
        let_finish();
    if (usher.keeper > 0)
        return usher.keeper;
    errno = usher.os_error;
    return error_from_errno(err, usher.failure, "cannot %s",
                            usher.failure == CORDON_E_MOUNT ? "mount in a user namespace"
                                                            : "enter the session's namespaces");
}
