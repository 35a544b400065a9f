/* Modes, the workspace, temporary directories, sockets and the report. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/places.h"
#include "support/project.h"

TEST(by_default_only_the_workspace_and_temporary_directories_are_writable)
{
    enter_project("work", "mkdir temp");
    setenv("TMPDIR", scratch_path("temp"), 1);
    const struct policy *policy = DEFAULT_POLICY;

    assert_paths(policy, "write", "work work/new/file temp/f /tmp/f");
    assert_paths(policy, "read", "outside/f home/f workshop /etc/passwd");
    ck_assert(!policy->network);
}

TEST(read_only_mode_writes_only_what_the_user_names)
{
    enter_project("work", "");
    const struct policy *policy = MAKE_POLICY(.mode = MODE_READ_ONLY, RULES({ LEVEL_WRITE, .text = "out" }));

    assert_paths(policy, "read", "work/f /tmp/f");
    assert_paths(policy, "write", "work/out/f /dev/null /dev/shm/f");
}

TEST(full_access_withholds_nothing)
{
    enter_project("home", "mkdir home/.ssh");
    const struct policy *policy = MAKE_POLICY(.mode = MODE_FULL_ACCESS);

    assert_paths(policy, "write", "/ home/.ssh/id home/.pi");
    ck_assert(policy->network);
}

TEST(strict_hides_all_but_the_system_the_workspace_and_a_fresh_private_directory)
{
    enter_project("work", "");
    const struct policy *policy = MAKE_POLICY(.strict = true);

    assert_paths(policy, "hide", "outside home home/.codex /tmp/f");
    assert_paths(policy, "read", "/usr/bin /etc/passwd");
    assert_paths(policy, "write", formatted("work/f %s/home/f %s/tmp/f", policy->scratch, policy->scratch));
    ck_assert_str_ne(policy->scratch, MAKE_POLICY(.strict = true)->scratch);
    assert_paths(MAKE_POLICY(.strict = true, .mode = MODE_READ_ONLY), "read", "work/f");
}

TEST(a_named_workspace_replaces_the_working_directory)
{
    enter_project("outside", "");
    const struct policy *policy = MAKE_POLICY(.workspace = "../work/");

    ck_assert_str_eq(policy->workspace, scratch_path("work"));
    assert_paths(policy, "write", "work/f");
    assert_paths(policy, "read", "outside/f");
}

static const struct {
    const char *workspace, *refusal;
} bad_workspaces[] = {
    { "~", "workspace-too-wide" },
    { "..", "workspace-too-wide" },
    { "/", "workspace-too-wide" },
    { "none", "bad-workspace" },
    { "file", "bad-workspace" },
    { "link", "untrusted-symlink" },
    { "", "bad-path" },
    { "~other", "bad-path" },
};

TEST_EACH(an_unfit_workspace_is_refused, bad_workspaces)
{
    enter_project("work", "touch work/file; ln -s ../outside work/link");
    ck_assert_str_eq(REFUSAL(.workspace = bad_workspaces[_i].workspace), bad_workspaces[_i].refusal);
}

TEST(the_home_directory_is_a_workspace_only_for_reading)
{
    enter_project("home", "");
    ck_assert_str_eq(REFUSAL(.mode = MODE_WORKSPACE_WRITE), "workspace-too-wide");
    assert_paths(MAKE_POLICY(.mode = MODE_READ_ONLY), "read", "home/f");
}

TEST(a_removed_working_directory_is_refused)
{
    enter_project("work", "");
    ck_assert_int_eq(rmdir("../work"), 0);
    ck_assert_str_eq(REFUSAL(.mode = MODE_READ_ONLY), "bad-cwd");
}

static const char *const unfit_tmpdirs[] = { "home", "", "work/link" };

TEST_EACH(tmpdir_opens_neither_the_home_directory_nor_a_planted_target, unfit_tmpdirs)
{
    enter_project("work", "ln -s ../outside work/link");
    setenv("TMPDIR", scratch_path(unfit_tmpdirs[_i]), 1);
    assert_paths(DEFAULT_POLICY, "read", "home/f outside/f");
}

static const char *socket_refusal(const char *path)
{
    return REFUSAL(.allow_sockets = { .items = &(struct rule_setting){ .text = path }, .count = 1 });
}

TEST(an_allowed_socket_must_exist_and_be_reached_by_no_planted_link)
{
    enter_project("work", "ln -s ../outside/socket work/link");
    ck_assert_int_eq(mknod("../outside/socket", S_IFSOCK | 0600, 0), 0);
    ck_assert_str_eq(socket_refusal("../outside/socket"), "accepted");
    ck_assert_str_eq(socket_refusal("../outside/none"), "bad-path");
    ck_assert_str_eq(socket_refusal("link"), "untrusted-symlink");
}

TEST(the_ssh_agent_is_open_only_with_the_network)
{
    const char *agent = scratch_path("outside/agent");

    enter_project("work", "");
    ck_assert_int_eq(mknod(agent, S_IFSOCK | 0600, 0), 0);
    setenv("SSH_AUTH_SOCK", agent, 1);
    ck_assert(!policy_allows_socket(DEFAULT_POLICY, agent));
    ck_assert(policy_allows_socket(MAKE_POLICY(.network = NETWORK_ON), agent));
}

TEST(the_report_and_the_program_that_is_asked_are_guarded)
{
    enter_project("work", "touch work/report work/ask");
    struct settings settings = { .report_path = "report", .ask_command = "ask" };

    string_list_add(&test_arena, &settings.guarded, "earlier/ask");
    string_list_add(&test_arena, &settings.guarded, "./ask");
    assert_paths(policy_from(settings), "guard", "work/report work/earlier/ask work/ask");
}

TEST(the_report_is_not_opened_through_a_planted_link)
{
    struct cordon_error err;
    int fd = -1;

    enter_project("work", "echo kept >outside/f; ln -s ../outside/f work/link");
    ck_assert_int_eq(config_open_report(&test_arena, &(struct settings){ .report_path = "link" }, &fd, &err), -1);
    ck_assert_int_eq(err.code, CORDON_E_SYMLINK);
    ck_assert_int_eq(config_open_report(&test_arena, &(struct settings){ .report_path = "new" }, &fd, &err), 0);
    shell("grep -q kept ../outside/f; test -f new");
}

TEST(a_typed_path_starts_at_the_working_or_the_home_directory)
{
    struct cordon_error err;
    const char *path;

    enter_project("work", "");
    ck_assert_int_eq(config_resolve(DEFAULT_POLICY, "~//a", &path, &err), 0);
    ck_assert_str_eq(path, scratch_path("home/a"));
    ck_assert_int_eq(config_resolve(DEFAULT_POLICY, "./~", &path, &err), 0);
    ck_assert_str_eq(path, scratch_path("work/~"));
}

TEST(state_follows_only_an_absolute_xdg_state_home)
{
    enter_project("work", "");
    setenv("XDG_STATE_HOME", "relative", 1);
    ck_assert_str_eq(places_state_file(&test_arena, "f"), scratch_path("home/.local/state/cordon/f"));
    setenv("XDG_STATE_HOME", scratch_path("outside"), 1);
    ck_assert_str_eq(places_state_file(&test_arena, "f"), scratch_path("outside/cordon/f"));
}
