/* The devices, secrets and guards that every confined run has. */
#include <stdlib.h>

#include "support/project.h"

TEST(only_harmless_devices_are_visible)
{
    enter_project("work", "");
    assert_paths(DEFAULT_POLICY, "write", "/dev/null /dev/zero /dev/urandom /dev/pts/0");
    assert_paths(DEFAULT_POLICY, "hide", "/dev/sda /dev/mem");
}

TEST(credentials_are_hidden_even_before_they_exist)
{
    enter_project("work", "");
    assert_paths(DEFAULT_POLICY, "hide",
                 "home/.ssh/id home/.aws home/.azure home/.gnupg home/.kube home/.config/gh home/.config/gcloud "
                 "home/.docker/config.json home/.netrc home/.git-credentials home/.config/git/credentials home/.pypirc "
                 "home/.cargo/credentials.toml home/.pi/agent/auth.json home/.codex/auth.json "
                 "home/.claude/.credentials.json");
    assert_paths(DEFAULT_POLICY, "read", "home/.cargo/config.toml home/.config/git/ignore");
}

TEST(public_ssh_files_are_an_exception_to_the_built_in_rule_alone)
{
    static const char public_files[] = "home/.ssh/id.pub home/.ssh/known_hosts home/.ssh/config";

    enter_project("work", formatted("mkdir home/.ssh; touch home/.ssh/id %s", public_files));
    assert_paths(DEFAULT_POLICY, "hide", "home/.ssh/id");
    assert_paths(DEFAULT_POLICY, "read", public_files);
    assert_paths(MAKE_POLICY(.strict = true), "hide", public_files);
    assert_paths(MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "~/.ssh" })), "hide", public_files);
    assert_paths(MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "~" })), "hide", public_files);
}

TEST(a_public_name_that_links_to_a_key_reveals_nothing)
{
    enter_project("work", "mkdir home/.ssh; touch home/.ssh/id; ln -s id home/.ssh/id.pub");
    assert_paths(DEFAULT_POLICY, "hide", "home/.ssh/id");
}

TEST(a_secret_that_is_a_symlink_hides_its_target)
{
    enter_project("work", "mkdir outside/aws home/.ssh; touch outside/key;"
                          "ln -s ../outside/aws home/.aws; ln -s ../../outside/key home/.ssh/id");
    assert_paths(DEFAULT_POLICY, "hide", "outside/aws/credentials outside/key");
}

TEST(a_secret_linked_to_dev_null_leaves_the_device_alone)
{
    enter_project("work", "ln -s /dev/null home/.netrc");
    assert_paths(DEFAULT_POLICY, "write", "/dev/null");
}

TEST(a_guard_linked_to_dev_null_leaves_the_device_alone)
{
    enter_project("work", "ln -s /dev/null work/.mcp.json");
    assert_paths(DEFAULT_POLICY, "guard", "work/.mcp.json");
    assert_paths(DEFAULT_POLICY, "write", "/dev/null");
}

TEST(a_variable_that_moves_a_tool_moves_its_protection)
{
    enter_project("work", "");
    setenv("CODEX_HOME", scratch_path("work/codex"), 1);
    assert_paths(DEFAULT_POLICY, "hide", "work/codex/auth.json home/.codex/auth.json");
    assert_paths(DEFAULT_POLICY, "guard", "work/codex/config.toml");
}

TEST(agent_settings_are_guarded_present_or_absent)
{
    enter_project("work", "mkdir work/.claude");
    assert_paths(DEFAULT_POLICY, "guard",
                 "work/.claude/settings.json work/.pi work/.codex work/.cordon.json work/.mcp.json");
    assert_paths(DEFAULT_POLICY, "write", "work/.pip work/sub/.pi");
}

TEST(a_guard_that_is_a_symlink_holds_the_link_and_its_target)
{
    enter_project("work", "mkdir work/real; ln -s real work/step; ln -s step work/.pi; ln -s .codex work/.codex");
    assert_paths(DEFAULT_POLICY, "guard", "work/.pi work/step work/real/f work/.codex");
}

TEST(a_writable_home_keeps_its_secrets_start_up_files_and_settings)
{
    enter_project("work", "");
    const struct policy *policy = MAKE_POLICY(RULES({ LEVEL_WRITE, .text = "~" }));

    assert_paths(policy, "write", "home/f home/.config/other");
    assert_paths(policy, "hide", "home/.ssh/authorized_keys");
    assert_paths(policy, "guard",
                 "home/.bashrc home/.zshrc home/.profile home/.gitconfig home/.config/cordon/config.json "
                 "home/.local/state/cordon home/.claude/settings.json");
}

TEST(a_locked_directory_on_the_way_to_a_secret_is_held_in_place)
{
    enter_project("work", "mkdir -p home/.config/gh; chmod 0 home/.config");
    obey_file_modes();
    assert_paths(DEFAULT_POLICY, "guard", "home/.config");
}
