/* Starts a command in a sandbox, finding out by trial what this host allows. */
#include "process/linux/launch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/linux/apparmor.h"
#include "config/config.h"
#include "process/lifeline.h"
#include "process/linux/channel.h"
#include "process/scratch.h"
#include "supervisor/roster.h"
#include "supervisor/supervisor.h"

enum { SET_UP_PATIENCE_MS = 10 * 1000 };

static const char last_words[] = "{\"event\":\"error\",\"code\":\"supervisor-died\","
                                 "\"message\":\"cordon was killed, and the command with it\"}\n";

static int leave_profile(struct sandbox *sandbox)
{
    (void)sandbox;
    apparmor_leave_profile();
    return 0;
}

static const struct step unconfining = { CORDON_E_SPAWN, "leave cordon's AppArmor profile", leave_profile };

/* danger-full-access keeps only the keeper's services: signals, the time-out and clean-up. */
static const struct backend full_access = { .fork = backend_fork_plainly, .confining = { &unconfining, 1 } };

static void block_signals(struct keeper_orders *orders)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &orders->signal_mask);
    /* If the caller ignores SIGCHLD, children would vanish with their exit statuses. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &orders->on_child);
}

static void restore_signals(const struct keeper_orders *orders)
{
    sigaction(SIGCHLD, &orders->on_child, NULL);
    sigprocmask(SIG_SETMASK, &orders->signal_mask, NULL);
}

static void proceed(const struct launch *launch)
{
    channel_send(launch->channel, &(struct message){ .type = MESSAGE_PROCEED }, NULL);
}

struct birth {
    const struct launch_request *request;
    struct launch *launch;
    int keepers_end;
};

static void become_keeper(void *context)
{
    const struct birth *birth = context;
    struct launch *launch = birth->launch;

    close(launch->channel);
    for (int i = 0; birth->request->relay_fds && i < RELAY_FD_COUNT; i++)
        close(birth->request->relay_fds[i]);
    launch->orders.channel = birth->keepers_end;
    if (launch->orders.backend->has_own_root)
        launch->orders.scratch = NULL; /* It sees only mount points there. */
    keeper_main(&launch->orders);
}

static int start_runner(const struct launch_request *request, struct launch *launch, int keepers_end,
                        struct cordon_error *err)
{
    launch->orders.channel = keepers_end;
    if (runner_start(request->settings, &launch->orders, launch->channel, &launch->runner, err) < 0)
        return -1;
    launch->keeper = launch->runner.pid;
    return 0;
}

static int fork_keeper(const struct launch_request *request, struct launch *launch, struct cordon_error *err)
{
    const struct backend *backend = launch->orders.backend;
    int ends[2];

    /* Should the keeper be killed, what it kept falls to this process. */
    if ((!backend->keeper_is_init && prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot prepare the keeper process");
    AUTO_CLOSE int keepers_end = ends[1];
    struct birth birth = { request, launch, keepers_end };
    launch->channel = ends[0];
    if (launch->plan.backend == BACKEND_RUNNER)
        return start_runner(request, launch, fd_take(&keepers_end), err);
    launch->keeper = backend->fork(&launch->sandbox, (struct keeper_entry){ become_keeper, &birth }, err);
    if (launch->keeper < 0)
        return -1;
    if (launch->session.roster_fd >= 0 && roster_add_keeper(launch->session.roster_fd, launch->keeper) < 0)
        return error_from_errno(err, CORDON_E_SESSION, "cannot enter the command in the session");
    /* Only now, or two that start together would each find itself alone. */
    if (launch->session.roster_fd >= 0 && !launch->plan.landlock_abi &&
        roster_has_keeper_above(launch->session.roster_fd, 0))
        return plan_check_siblings(&launch->plan, err);
    return 0;
}

static int explain_failure(struct launch *launch, const struct message *message, struct cordon_error *err)
{
    const struct plan *plan = &launch->plan;
    const struct step *failed = runner_own_step(&launch->runner, message->step);
    enum cordon_code code = failed->code;

    errno = message->os_error;
    if (message->failed_mount) {
        const struct mount_step *step = &plan->mounts.items[message->failed_mount - 1];
        launch->workspace_mount_failed = step->node->parent && !(step->node->rule && rule_is_system(step->node->rule));
        return error_from_errno(err, step->op == MOUNT_PROC ? CORDON_E_PROC : code, "cannot mount %s",
                                step->node->path);
    }
    if (code == CORDON_E_SECCOMP && plan->supervised)
        return error_from_errno(err, CORDON_E_LISTENER, "cannot load a seccomp filter with a listener");
    return error_from_errno(err, code, "cannot %s", failed->what);
}

static int await_ready(struct launch *launch, struct cordon_error *err)
{
    struct message message;
    int fds[CHANNEL_MAX_FDS] = { -1, -1, -1 };

    /* Without Landlock's signal scope, an earlier command of the session can stop it. */
    if (launch->plan.host.has_siblings && launch->plan.lost & LOSS_BIT(LOSS_SIGNALS) &&
        poll(&(struct pollfd){ launch->channel, POLLIN, 0 }, 1, SET_UP_PATIENCE_MS) == 0)
        kill(launch->keeper, SIGKILL);
    if (!channel_receive(launch->channel, &message, fds))
        return error_set(err, CORDON_E_SPAWN,
                         "the keeper process was killed while it set the sandbox up; "
                         "run `cordon doctor` to see what this host allows");
    if (message.type != MESSAGE_READY)
        return explain_failure(launch, &message, err);
    launch->sandbox.root_fd = fds[0];
    launch->sandbox.network_fd = fds[1];
    launch->sandbox.listener_fd = fds[2];
    return 0;
}

/* Once the command runs, it is too late to refuse. */
static int check_descriptors(const struct launch *launch, struct cordon_error *err)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max < launch->inherited.count + SUPERVISOR_MIN_FDS)
        return error_set(err, CORDON_E_SPAWN, "the supervisor needs %d descriptors to spare; raise `ulimit -Hn`",
                         SUPERVISOR_MIN_FDS);
    return 0;
}

static int attempt(const struct launch_request *request, struct launch *launch, struct cordon_error *err)
{
    struct sandbox *sandbox = &launch->sandbox;
    const struct plan *plan = &launch->plan;
    bool in_english = request->settings->wants_plain_errors && plan->lost & LOSS_BIT(LOSS_DENIAL_RECORDS);
    char **inherited = request->settings->inherited_env ? request->settings->inherited_env : environ;
    char **envp;

    *sandbox = (struct sandbox){ plan, &launch->inherited, SANDBOX_UNSET };
    sandbox->shared = launch->session.namespaces[SHARED_USERS] >= 0 ? launch->session.namespaces : NULL;
    const struct backend *backend = plan->backend == BACKEND_NONE ? &full_access : backend_for(sandbox);
    launch->orders.backend = backend;
    /* In a session's namespaces there are no ids to map first, and no sentinel to start. */
    launch->orders.wait_before_start = !sandbox->shared || plan->backend != BACKEND_NAMESPACES;
    launch->orders.wait_before_exec =
        request->report_fd >= 0 || request->terminal_fd >= 0 || (request->command && plan->opens_gateway);
    if (plan->supervised && check_descriptors(launch, err) < 0)
        return -1;
    if (limiter_prepare(&launch->limiter, request->settings, &launch->plan, err) < 0)
        return -1;
    if (request->command &&
        (config_make_environment(request->settings, plan->policy, inherited, in_english, &envp, err) < 0 ||
         program_prepare(request->command, plan->policy, envp, &launch->program, err) < 0))
        return -1;
    if (plan->scratch_on_host && (janitor_hire(&launch->janitor, plan->policy->scratch, err) < 0 ||
                                  scratch_make(plan->policy, &launch->orders.scratch, err) < 0))
        return -1;
    if ((backend->prepare && backend->prepare(sandbox, err) < 0) || fork_keeper(request, launch, err) < 0)
        return -1;
    if (backend->admit && plan->host.is_root && backend->admit(sandbox, launch->keeper, err) < 0)
        return -1;
    /* It is younger than the keeper and older than the command, so no signal to the group is lost between them. */
    if (request->command && !request->settings->session.holder)
        sentinel_start(&launch->sentinel);
    if (launch->orders.wait_before_start)
        proceed(launch);
    if (backend->equip && backend->equip(sandbox, err) < 0)
        return -1;
    proceed(launch);
    return await_ready(launch, err);
}

void launch_await_keeper(struct launch *launch)
{
    if (launch->keeper <= 0)
        return;
    channel_send(launch->channel, &(struct message){ .type = MESSAGE_ABANDON }, NULL);
    sentinel_dismiss(&launch->sentinel);
    fd_close(&launch->runner.link);
    if (launch->session.roster_fd >= 0) {
        waitid(P_PID, (id_t)launch->keeper, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
        roster_remove_keeper(launch->session.roster_fd, launch->keeper);
    }
    waitpid(launch->keeper, NULL, 0);
    sentinel_reap(&launch->sentinel);
    launch->keeper = 0;
}

static void end_attempt(struct launch *launch)
{
    backend_end_early();
    launch_await_keeper(launch);
    fd_close(&launch->channel);
    sandbox_release(&launch->sandbox);
    limiter_release(&launch->limiter);
    if (launch->orders.scratch)
        dir_remove_tree(AT_FDCWD, launch->orders.scratch);
    launch->orders.scratch = NULL;
    janitor_dismiss(&launch->janitor);
}

/* Corrects the belief that a failure disproves. Returns false if there is nothing else to try. */
static bool learn(struct host *host, const struct settings *settings, struct launch *launch,
                  const struct cordon_error *err)
{
    /* A shortage passes, and is no reason to run with less protection. */
    if (err->os_error == EMFILE || err->os_error == ENFILE || err->os_error == ENOMEM || err->os_error == EAGAIN)
        return false;
    switch (err->code) {
    case CORDON_E_LISTENER:
        host->listener = false;
        host->is_nested = err->os_error == EBUSY;
        return true;
    case CORDON_E_PROC:
        host->fresh_proc = false;
        return true;
    case CORDON_E_NAMESPACES:
    case CORDON_E_ID_MAP:
    case CORDON_E_MOUNT:
    case CORDON_E_ROOT:
    case CORDON_E_NETWORK:
        /* Or a repository could choose the weaker back end, by making a mount of its own fail. */
        if (launch->workspace_mount_failed)
            return false;
        host->namespaces = false;
        launch->refusal = *err;
        return settings->backend == BACKEND_AUTO;
    default:
        return false;
    }
}

static int make_plan(struct arena *arena, const struct launch_request *request, const struct host *host,
                     struct launch *launch, struct cordon_error *err)
{
    const struct settings *settings = request->settings;
    /* A mount namespace has terminals of its own. */
    bool shares_terminals = settings->backend == BACKEND_LANDLOCK || !host->namespaces;
    const char *terminal = shares_terminals ? request->private_terminal : NULL;
    struct policy *policy = launch->plan.policy;

    if ((!policy || terminal) && config_make_policy_to_run(arena, settings, terminal, &policy, err) < 0)
        return -1;
    return plan_make(policy, settings, host, &launch->plan, err);
}

static int keep_lifeline(const struct settings *settings, int out[LIFELINE_COUNT], struct cordon_error *err)
{
    int fd = settings->lifeline_fd;
    struct ucred maker;

    if (!settings->has_lifeline_fd)
        return 0;
    if (lifeline_keep(settings, err) < 0)
        return -1;
    out[LIFELINE_CALLER] = fd;
    /* A fork of the parent may hold its end open for ever. */
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &maker, &(socklen_t){ sizeof maker }) == 0 && maker.pid == getppid())
        out[LIFELINE_PARENT] = (int)syscall(SYS_pidfd_open, maker.pid, 0);
    return 0;
}

/* The usher shares errno, so it may begin only where none of its calls is expected to fail. */
static bool may_begin_early(const struct settings *settings, const struct launch *launch, const struct host *host)
{
    EACH(file, launch->inherited)
        if (S_ISCHR(file->mode) && file->path)
            return false;
    return launch->session.namespaces[SHARED_USERS] >= 0 && host->listener && settings->mode != MODE_FULL_ACCESS &&
           !settings->strict && (settings->backend == BACKEND_AUTO || settings->backend == BACKEND_NAMESPACES);
}

static void survey(const struct launch *launch, struct host *out)
{
    int roster_fd = launch->session.roster_fd;

    backend_survey(&launch->inherited, out);
    out->has_siblings = roster_fd >= 0 && roster_has_keeper_above(roster_fd, 0);
    out->pids_have_wrapped = out->has_siblings && roster_has_keeper_above(roster_fd, out->pid);
}

/* A signal ends cordon while it makes a policy, which can take long. From the attempt on, it is for the command. */
static int keep_trying(struct arena *arena, const struct launch_request *request, struct launch *launch,
                       struct cordon_error *err)
{
    struct host host;

    survey(launch, &host);
    bool is_early = may_begin_early(request->settings, launch, &host);
    if (is_early)
        backend_begin_early(launch->session.namespaces, &launch->inherited);
    for (;; is_early = false) {
        bool is_planned = make_plan(arena, request, &host, launch, err) == 0;
        if (is_planned)
            block_signals(&launch->orders);
        if (is_planned && attempt(request, launch, err) == 0)
            return 0;
        end_attempt(launch);
        /* Such a failure teaches nothing: making the policy may have set off an automount that the mounts lack. */
        if (is_early)
            launch->plan.policy = NULL;
        else if (!is_planned || !learn(&host, request->settings, launch, err))
            return -1;
        if (is_planned)
            restore_signals(&launch->orders);
    }
}

int launch_start(struct arena *arena, const struct launch_request *request, struct launch *out,
                 struct cordon_error *err)
{
    *out = (struct launch){ .channel = -1, .tty_fd = -1, .runner.link = -1, .sandbox = { SANDBOX_UNSET } };
    out->orders = (struct keeper_orders){
        .sandbox = &out->sandbox,
        .program = request->command ? &out->program : NULL,
        .limiter = &out->limiter,
        .timeout_ms = request->settings->timeout_ms,
        .lifelines = { -1, -1, -1, request->waiter_fd ? *request->waiter_fd : -1 },
        .lasting_lifelines = request->waiter_fd ? LIFELINE_CALLER : LIFELINE_WAITER,
        .may_linger = request->settings->may_linger,
        .has_own_group = request->terminal_fd >= 0 || request->settings->session.holder,
        .terminal_fd = request->terminal_fd,
        .report_fd = request->report_fd,
        .last_words = last_words,
    };
    if (session_join(&request->settings->session, &out->session, err) < 0)
        return -1;
    out->orders.lifelines[LIFELINE_SESSION] = out->session.tenure_fd;
    if (out->session.roster_fd >= 0)
        roster_note_command(out->session.roster_fd, true);
    if (request->inherited)
        out->inherited = *request->inherited;
    if (keep_lifeline(request->settings, out->orders.lifelines, err) < 0 ||
        (!request->inherited && inherited_find(arena, &out->inherited, err) < 0))
        return -1;
    out->tty_fd = request->settings->session.holder ? -1 : open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    out->was_foreground = out->tty_fd >= 0 && tcgetpgrp(out->tty_fd) == getpgrp();
    return keep_trying(arena, request, out, err);
}

void launch_release(struct launch *launch)
{
    if (launch->orders.wait_before_exec)
        proceed(launch);
}

void launch_end(struct launch *launch)
{
    end_attempt(launch);
    fd_close(&launch->tty_fd);
    fd_close(&launch->orders.lifelines[LIFELINE_PARENT]);
    session_leave(&launch->session);
}

int launch_network(const struct launch *launch)
{
    if (launch->plan.network != NETWORK_NAMESPACE)
        return -1;
    return launch->sandbox.network_fd >= 0 ? launch->sandbox.network_fd : launch->session.namespaces[SHARED_NETWORK];
}

bool launch_may_end_late(const struct launch *launch)
{
    const struct keeper_orders *orders = &launch->orders;
    return orders->lifelines[LIFELINE_WAITER] >= 0 && orders->backend->has_own_root && !orders->scratch;
}

int launch_try(struct arena *arena, const struct settings *settings, struct launch *out, struct cordon_error *err)
{
    struct launch_request request = { .settings = settings, .report_fd = -1, .terminal_fd = -1 };
    sigset_t before;

    sigprocmask(SIG_SETMASK, NULL, &before);
    int result = launch_start(arena, &request, out, err);
    launch_end(out);
    prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}
