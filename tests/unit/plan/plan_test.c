/* The choice of back end, and what it loses or refuses. */
#include "support/planning.h"

#define ALONE "pid-isolation, ipc, terminals"
#define ALONE_BEFORE_SCOPES "pid-isolation, signals, ipc, terminals"

static const char *losses(struct plan plan)
{
    AUTO_TEXT struct text names = { 0 };

    loss_add_names(&names, plan.lost);
    return formatted("%s", names.bytes ? names.bytes : "");
}

/* "code: message", or "accepted". */
static const char *outcome(struct policy *policy, struct settings settings, struct host host)
{
    struct cordon_error err;
    struct plan plan;

    if (plan_make(policy, &settings, &host, &plan, &err) == 0)
        return "accepted";
    return formatted("%s: %s", error_code_name(err.code), err.message);
}

static struct host host_without_listener(int landlock_abi)
{
    struct host host = full_host(landlock_abi);

    host.listener = false;
    return host;
}

TEST(namespaces_are_preferred_and_landlock_is_the_fallback)
{
    struct host host = full_host(NEWEST_ABI);

    ck_assert_int_eq(planned(guarded_workspace(), SETTINGS(0), host).backend, BACKEND_NAMESPACES);
    host.namespaces = false;
    struct plan plan = planned(guarded_workspace(), SETTINGS(0), host);
    ck_assert_int_eq(plan.backend, BACKEND_LANDLOCK);
    ck_assert_uint_eq(plan.mounts.count, 0);
}

TEST(without_a_back_end_not_even_best_effort_runs)
{
    struct host bare = { .listener = true };

    assert_contains(outcome(guarded_workspace(), SETTINGS(.best_effort = true), bare), "no-backend: ");
    assert_contains(outcome(guarded_workspace(), SETTINGS(.backend = BACKEND_LANDLOCK), full_host(0)),
                    "landlock-failed: ");
    assert_contains(outcome(guarded_workspace(), SETTINGS(.backend = BACKEND_SEATBELT), full_host(NEWEST_ABI)),
                    "backend-unsupported: ");
}

TEST_TIMES(namespaces_lose_only_what_each_abi_must, NEWEST_ABI + 2)
{
    const char *expected = _i < 2 ? "signals, absent-guards" : _i < 6 ? "signals" : "";
    struct plan plan = planned(guarded_workspace(), SETTINGS(0), full_host(_i));

    ck_assert_str_eq(losses(plan), expected);
    ck_assert_int_eq(plan.network, NETWORK_NAMESPACE);
    ck_assert_int_eq(plan.deputy_guards, _i >= 2);
    ck_assert_int_eq(plan.deputy_sockets, _i < 9);
}

TEST_TIMES(landlock_loses_only_what_each_abi_must, NEWEST_ABI + 1)
{
    int abi = _i + 1;
    const char *expected = abi < 2 ? ALONE_BEFORE_SCOPES ", renames" : abi < 6 ? ALONE_BEFORE_SCOPES : ALONE;
    struct plan plan = planned(guarded_workspace(), SETTINGS(.backend = BACKEND_LANDLOCK), full_host(abi));

    ck_assert_str_eq(losses(plan), expected);
    ck_assert_int_eq(plan.network, NETWORK_LOOPBACK);
    ck_assert(plan.deputy_sockets);
}

static const struct {
    enum backend_id backend;
    int abi;
    const char *lost;
} unsupervised[] = {
    { BACKEND_NAMESPACES, 9, "absent-guards, denial-records" },
    { BACKEND_NAMESPACES, 8, "absent-guards, host-sockets, denial-records" },
    { BACKEND_NAMESPACES, 0, "signals, absent-guards, host-sockets, denial-records" },
    { BACKEND_LANDLOCK, 9, ALONE ", metadata, guards, absent-guards, loopback, denial-records" },
    { BACKEND_LANDLOCK, 3,
      ALONE_BEFORE_SCOPES ", metadata, guards, absent-guards, host-sockets, loopback, denial-records" },
    { BACKEND_LANDLOCK, 2,
      ALONE_BEFORE_SCOPES ", metadata, truncation, guards, absent-guards, host-sockets, loopback, denial-records" },
};

TEST_EACH(a_missing_or_declined_supervisor_has_its_losses_named, unsupervised)
{
    struct settings settings = { .backend = unsupervised[_i].backend };
    int abi = unsupervised[_i].abi;

    ck_assert_str_eq(losses(planned(guarded_workspace(), settings, host_without_listener(abi))), unsupervised[_i].lost);
    settings.no_supervisor = true;
    ck_assert_str_eq(losses(planned(guarded_workspace(), settings, full_host(abi))), unsupervised[_i].lost);
}

TEST(a_container_without_pidfd_getfd_loses_the_socket_protections)
{
    struct host container = { .landlock_abi = ABI_UDP, .listener = true };

    ck_assert_str_eq(losses(planned(guarded_workspace(), SETTINGS(0), container)), ALONE ", socket-files, loopback");
    container.landlock_abi = ABI_TCP;
    ck_assert_str_eq(losses(planned(guarded_workspace(), SETTINGS(0), container)),
                     ALONE_BEFORE_SCOPES ", host-sockets, socket-files, loopback");
}

TEST(keeping_the_hosts_proc_loses_pid_isolation)
{
    ck_assert_str_eq(losses(planned(guarded_workspace(), SETTINGS(.no_proc = true), full_host(NEWEST_ABI))),
                     "pid-isolation");
}

TEST(an_inherited_file_is_a_loss_only_without_the_deputy)
{
    struct host host = full_host(NEWEST_ABI);

    host.inherits_read_only_file = true;
    ck_assert_str_eq(losses(planned(guarded_workspace(), SETTINGS(0), host)), "");
    assert_contains(losses(planned(guarded_workspace(), SETTINGS(.no_supervisor = true), host)), "inherited-files");
}

TEST(landlock_cannot_hide_the_names_in_a_directory)
{
    struct settings settings = { .backend = BACKEND_LANDLOCK };

    ck_assert_str_eq(losses(planned(POLICY(READ, SECRET("/home/a/.netrc", A_FILE)), settings, full_host(NEWEST_ABI))),
                     ALONE);
    ck_assert_str_eq(losses(planned(POLICY(READ, SECRET("/home/a/.ssh")), settings, full_host(NEWEST_ABI))),
                     ALONE ", hidden-names");
}

TEST(require_refuses_any_loss_and_names_it)
{
    ck_assert_str_eq(outcome(guarded_workspace(), SETTINGS(.require = true), full_host(6)), "accepted");
    const char *refusal = outcome(guarded_workspace(), SETTINGS(.require = true), full_host(5));
    assert_contains(refusal, "protection-lost: ");
    assert_contains(refusal, "signals");
}

static void assert_needs_supervisor(enum backend_id backend, struct rule rule, const char *loss)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), rule);
    const char *refusal = outcome(policy, SETTINGS(.backend = backend), host_without_listener(NEWEST_ABI));

    assert_contains(refusal, "rule-unenforceable: ");
    assert_contains(refusal, rule.path);
    assert_contains(
        losses(planned(policy, SETTINGS(.backend = backend, .best_effort = true), host_without_listener(NEWEST_ABI))),
        loss);
    ck_assert_str_eq(outcome(policy, SETTINGS(.backend = backend), full_host(NEWEST_ABI)), "accepted");
}

TEST(landlock_alone_refuses_an_exception_inside_a_writable_tree)
{
    assert_needs_supervisor(BACKEND_LANDLOCK, USER("/w/vendor", READ), "user-rules");
    assert_needs_supervisor(BACKEND_LANDLOCK, USER("/w/.env", HIDE, A_FILE), "user-rules");
    assert_needs_supervisor(BACKEND_LANDLOCK, SECRET("/w/.aws"), "secrets");
}

TEST(mounts_alone_refuse_a_rule_about_what_does_not_exist_yet)
{
    assert_needs_supervisor(BACKEND_NAMESPACES, USER("/w/.env", HIDE, ABSENT), "user-rules");
    assert_needs_supervisor(BACKEND_NAMESPACES, USER("/w", HIDE, MATCHING("*.key")), "user-rules");
    assert_needs_supervisor(BACKEND_NAMESPACES, USER("/home/a/new", WRITE, ABSENT), "user-rules");
    assert_needs_supervisor(BACKEND_NAMESPACES, USER("/home/a", WRITE, MATCHING("*.log")), "user-rules");
}

TEST(mounts_alone_enforce_a_rule_about_what_exists)
{
    struct policy *policy =
        POLICY(READ, RULE("/w", WRITE), USER("/w/.env", HIDE, A_FILE), USER("/w/new", WRITE, ABSENT));
    ck_assert_str_eq(outcome(policy, SETTINGS(0), host_without_listener(0)), "accepted");
}

TEST_TIMES(asking_and_watching_are_refused_without_a_listener, 3)
{
    struct settings settings = { .ask = _i == 0, .ask_command = _i == 1 ? "ask" : NULL, .watch_reads = _i == 2 };

    ck_assert_str_eq(outcome(guarded_workspace(), settings, full_host(NEWEST_ABI)), "accepted");
    assert_contains(outcome(guarded_workspace(), settings, host_without_listener(NEWEST_ABI)),
                    "rule-unenforceable: --");
}

TEST(a_hidden_working_directory_is_refused_with_the_option_that_allows_it)
{
    const char *refusal = outcome(POLICY(HIDE, RULE("/usr", READ)), SETTINGS(0), full_host(NEWEST_ABI));

    assert_contains(refusal, "cwd-not-allowed: ");
    assert_contains(refusal, "--read /w");
}

TEST(full_access_needs_no_back_end_and_refuses_options_that_would_confine)
{
    struct policy *policy = policy_of(LEVEL_WRITE, NULL, 0);
    struct rule_setting hide = { LEVEL_HIDE, .text = ".env" };
    struct host bare = { 0 };

    policy->mode = MODE_FULL_ACCESS;
    ck_assert_int_eq(planned(policy, SETTINGS(0), bare).backend, BACKEND_NONE);
    assert_contains(outcome(policy, SETTINGS(.rules = { &hide, 1, 1 }), bare), "rule-unenforceable: --hide");
    assert_contains(outcome(policy, SETTINGS(.strict = true), bare), "rule-unenforceable: --strict");
    assert_contains(outcome(policy, SETTINGS(.network = NETWORK_OFF), bare), "rule-unenforceable: --net off");
}
