/* What the seccomp filter does under each kind of plan. */
#include <fcntl.h>
#include <linux/kd.h>
#include <linux/msdos_fs.h>
#include <linux/netlink.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/kernel.h"
#include "support/planning.h"
#include "support/seccomp.h"

#define ALLOWED SECCOMP_RET_ALLOW
#define TRAPPED SECCOMP_RET_USER_NOTIF
#define POINTER (1ULL << 40) /* Its low half is zero. */

#define assert_call(sandbox, action, name, ...)                                                                        \
    ck_assert_uint_eq(action_for(sandbox, (struct seccomp_data){ SYS_##name, THIS_ARCH, 0, { __VA_ARGS__ } }), action)

static uint32_t action_for(const struct sandbox *sandbox, struct seccomp_data call)
{
    return interpret(sandbox->filter, sandbox->filter_length, call);
}

static struct sandbox *filter_on(struct host host, struct settings settings)
{
    struct sandbox *sandbox = arena_alloc(&test_arena, sizeof *sandbox);
    struct plan *plan = arena_alloc(&test_arena, sizeof *plan);
    struct policy *policy = guarded_workspace();
    struct cordon_error err = { 0 };

    policy->network = settings.network == NETWORK_ON;
    *plan = planned(policy, settings, host);
    sandbox->plan = plan;
    ck_assert_msg(filter_build(sandbox, &err) == 0, "%s", err.message);
    return sandbox;
}

static struct sandbox *filter_for(struct settings settings, int landlock_abi)
{
    return filter_on(full_host(landlock_abi), settings);
}

enum { PLAN_KINDS = 2 * 2 * 3 * 2 };

/* Back end, network, supervision and the age of Landlock, in every combination. */
static struct sandbox *filter_of_kind(int kind)
{
    struct settings settings = {
        .backend = kind & 1 ? BACKEND_LANDLOCK : BACKEND_NAMESPACES,
        .network = kind & 2 ? NETWORK_ON : NETWORK_OFF,
        .no_supervisor = kind / 8 == 1,
        .watch_reads = kind / 8 == 2,
    };
    return filter_for(settings, kind & 4 ? ABI_REFER : NEWEST_ABI);
}

TEST_TIMES(every_plan_closes_the_ways_round_it_and_leaves_ordinary_calls_alone, PLAN_KINDS)
{
    const struct sandbox *sandbox = filter_of_kind(_i);

    assert_call(sandbox, FAILS_WITH(EPERM), ioctl, 0, TIOCSTI);
    assert_call(sandbox, FAILS_WITH(EPERM), ioctl, 0, POINTER | TIOCSTI); /* The kernel drops the high half. */
    assert_call(sandbox, FAILS_WITH(EPERM), ioctl, 0, TIOCLINUX);
    assert_call(sandbox, FAILS_WITH(EPERM), unshare, CLONE_NEWUSER | CLONE_NEWNS);
    assert_call(sandbox, FAILS_WITH(EPERM), clone, CLONE_NEWNS);
    assert_call(sandbox, FAILS_WITH(EPERM), open_by_handle_at, 0);
    assert_call(sandbox, FAILS_WITH(ENOSYS), clone3, 0);
    assert_call(sandbox, FAILS_WITH(ENOSYS), keyctl, 0);
    assert_call(sandbox, FAILS_WITH(ENOSYS), io_uring_setup, 0);

    assert_call(sandbox, ALLOWED, read, 0);
    assert_call(sandbox, ALLOWED, write, 0);
    assert_call(sandbox, ALLOWED, ioctl, 0, TIOCGWINSZ);
    assert_call(sandbox, ALLOWED, clone, CLONE_VM | CLONE_THREAD);
    assert_call(sandbox, ALLOWED, socket, AF_UNIX, SOCK_STREAM);
    assert_call(sandbox, ALLOWED, socketpair, AF_UNIX, SOCK_STREAM);
}

TEST_TIMES(no_plan_lets_keys_be_rebound_or_fat_attributes_be_set, PLAN_KINDS)
{
    static const unsigned long requests[] = { KDSKBENT, KDSKBSENT, KDSKBDIACR, KDSKBDIACRUC, FAT_IOCTL_SET_ATTRIBUTES };
    const struct sandbox *sandbox = filter_of_kind(_i);

    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_call(sandbox, FAILS_WITH(EPERM), ioctl, 0, requests[i]);
    assert_call(sandbox, ALLOWED, ioctl, 0, KDGKBENT);
    assert_call(sandbox, ALLOWED, ioctl, 0, FAT_IOCTL_GET_ATTRIBUTES);
}

TEST_TIMES(a_plan_traps_calls_exactly_when_it_has_a_supervisor, PLAN_KINDS)
{
    const struct sandbox *sandbox = filter_of_kind(_i);
    bool traps = false;

    for (struct seccomp_data call = { .arch = THIS_ARCH, .args = { 2, 2, 2, 2, 2, 2 } }; call.nr < 1024; call.nr++)
        traps |= action_for(sandbox, call) == TRAPPED;
    ck_assert_int_eq(traps, sandbox->plan->supervised);
}

TEST(the_supervisor_sees_changes_but_not_plain_reads)
{
    static const int changing[] = { SYS_mkdirat,  SYS_mknodat,      SYS_unlinkat, SYS_symlinkat,
                                    SYS_linkat,   SYS_renameat2,    SYS_truncate, SYS_fchmod,
                                    SYS_fchmodat, SYS_fchmodat2,    SYS_fchownat, SYS_utimensat,
                                    SYS_setxattr, SYS_fremovexattr, SYS_bind,     SYS_connect };
    const struct sandbox *sandbox = filter_for(SETTINGS(0), NEWEST_ABI);

    for (size_t i = 0; i < COUNT_OF(changing); i++)
        ck_assert_msg(action_for(sandbox, (struct seccomp_data){ .nr = changing[i], .arch = THIS_ARCH }) == TRAPPED,
                      "call %d", changing[i]);
    assert_call(sandbox, TRAPPED, openat, 0, POINTER, O_WRONLY);
    assert_call(sandbox, TRAPPED, openat, 0, POINTER, O_RDONLY | O_CREAT);
    assert_call(sandbox, TRAPPED, openat, 0, POINTER, O_RDONLY | O_TRUNC);
    assert_call(sandbox, TRAPPED, faccessat, 0, POINTER, W_OK);
    assert_call(sandbox, TRAPPED, sendto, 0, POINTER, 1, 0, POINTER);
    assert_call(sandbox, ALLOWED, openat, 0, POINTER, O_RDONLY | O_CLOEXEC);
    assert_call(sandbox, ALLOWED, faccessat, 0, POINTER, R_OK);
    assert_call(sandbox, ALLOWED, sendto, 0, POINTER, 1, 0, 0);
    assert_call(sandbox, ALLOWED, execve, POINTER);
}

TEST(watching_reads_traps_every_open_that_can_read)
{
    const struct sandbox *sandbox = filter_for(SETTINGS(.watch_reads = true), NEWEST_ABI);

    assert_call(sandbox, TRAPPED, openat, 0, POINTER, O_RDONLY);
    assert_call(sandbox, ALLOWED, openat, 0, POINTER, O_PATH);
}

TEST(a_command_can_neither_replace_the_listener_nor_shed_its_mark)
{
    const struct sandbox *sandbox = filter_for(SETTINGS(0), NEWEST_ABI);

    assert_call(sandbox, FAILS_WITH(EBUSY), seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    assert_call(sandbox, ALLOWED, seccomp, SECCOMP_SET_MODE_FILTER, 0);
    assert_call(sandbox, FAILS_WITH(0), prlimit64, 0, RLIMIT_LOCKS, POINTER);
    assert_call(sandbox, ALLOWED, prlimit64, 0, RLIMIT_NOFILE, POINTER);
}

TEST(a_network_namespace_allows_only_the_families_that_it_contains)
{
    const struct sandbox *sandbox = filter_for(SETTINGS(0), NEWEST_ABI);

    assert_call(sandbox, ALLOWED, socket, AF_INET);
    assert_call(sandbox, ALLOWED, socket, AF_INET6);
    assert_call(sandbox, FAILS_WITH(EAFNOSUPPORT), socket, AF_VSOCK);
    assert_call(filter_for(SETTINGS(.network = NETWORK_ON), NEWEST_ABI), ALLOWED, socket, AF_VSOCK);
}

TEST(under_landlock_internet_sockets_go_through_the_supervisor)
{
    const struct sandbox *sandbox = filter_for(SETTINGS(.backend = BACKEND_LANDLOCK), NEWEST_ABI);

    assert_call(sandbox, TRAPPED, socket, AF_INET);
    assert_call(sandbox, TRAPPED, socket, AF_INET6);
    assert_call(sandbox, FAILS_WITH(EOPNOTSUPP), sendto, 0, POINTER, 1, MSG_FASTOPEN, POINTER);
    assert_call(sandbox, FAILS_WITH(EOPNOTSUPP), sendmsg, 0, POINTER, MSG_FASTOPEN);
    assert_call(sandbox, FAILS_WITH(EAFNOSUPPORT), socket, AF_PACKET);
}

TEST(under_landlock_alone_no_internet_socket_can_be_made)
{
    const struct sandbox *sandbox =
        filter_for(SETTINGS(.backend = BACKEND_LANDLOCK, .no_supervisor = true), NEWEST_ABI);

    assert_call(sandbox, FAILS_WITH(EACCES), socket, AF_INET);
    assert_call(sandbox, FAILS_WITH(EAFNOSUPPORT), socket, AF_INET6);
    assert_call(sandbox, ALLOWED, socket, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
    assert_call(sandbox, FAILS_WITH(EAFNOSUPPORT), socket, AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK);
}

TEST(under_landlock_a_command_stays_readable_and_sets_only_its_own_limits)
{
    const struct sandbox *landlock = filter_for(SETTINGS(.backend = BACKEND_LANDLOCK), NEWEST_ABI);

    assert_call(landlock, FAILS_WITH(0), prctl, PR_SET_DUMPABLE, 0);
    assert_call(landlock, FAILS_WITH(EPERM), prlimit64, 42, RLIMIT_CPU, POINTER);
    assert_call(landlock, ALLOWED, prlimit64, 42, RLIMIT_CPU, 0, POINTER);
    assert_call(filter_for(SETTINGS(0), NEWEST_ABI), ALLOWED, prlimit64, 42, RLIMIT_CPU, POINTER);
}

TEST(the_filter_covers_for_what_an_old_landlock_cannot_judge)
{
    assert_call(filter_for(SETTINGS(0), ABI_TRUNCATE - 1), FAILS_WITH(ENOSYS), openat2, 0);
    assert_call(filter_for(SETTINGS(0), ABI_TRUNCATE), TRAPPED, openat2, 0);
    assert_call(filter_for(SETTINGS(0), ABI_UNIX - 1), TRAPPED, sendmsg, 0);
    assert_call(filter_for(SETTINGS(0), ABI_UNIX), ALLOWED, sendmsg, 0);
}

TEST(root_in_a_container_has_the_further_calls_trapped_that_it_needs)
{
    struct host container = { .landlock_abi = ABI_REFER, .listener = true, .is_root = true };
    const struct sandbox *contained = filter_on(container, SETTINGS(.watch_reads = true));
    const struct sandbox *usual = filter_for(SETTINGS(0), NEWEST_ABI);

    assert_call(contained, TRAPPED, capset, POINTER);
    assert_call(contained, TRAPPED, landlock_create_ruleset, POINTER, 8, 0);
    assert_call(usual, ALLOWED, capset, POINTER);
    assert_call(usual, ALLOWED, landlock_create_ruleset, POINTER, 8, 0);
}

TEST_TIMES(the_kernel_takes_every_program_and_obeys_it, PLAN_KINDS)
{
    const struct sandbox *sandbox = filter_of_kind(_i);
    struct sock_fprog program = { sandbox->filter_length, (struct sock_filter *)sandbox->filter };
    int status;

    assert_fails_with(ioctl(-1, TIOCSTI, NULL), EBADF);
    pid_t child = fork(); /* The filter would break Check's own calls. */
    if (child == 0) {
        bool loaded = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0;
        _exit(loaded && ioctl(-1, TIOCSTI, NULL) < 0 ? errno : 0);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(WEXITSTATUS(status), EPERM);
}
