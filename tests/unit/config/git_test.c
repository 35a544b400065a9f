/* Widening to the repository, and git's guards. */
#include "support/project.h"

#define REPOSITORY(name) "git init -q " name "; git -C " name " commit -q --allow-empty -m first;"
#define LINKED_WORKTREE REPOSITORY("outside") "git -C outside worktree add -q ../work;"
#define SUBMODULE                                                                                                      \
    REPOSITORY("outside")                                                                                              \
    REPOSITORY("work") "git -C work -c protocol.file.allow=always submodule -q add ../outside lib/m;"

TEST(what_makes_git_run_programs_is_guarded_and_the_rest_is_writable)
{
    enter_project("work", "git init -q work");
    const struct policy *policy = DEFAULT_POLICY;

    assert_paths(policy, "guard",
                 "work/.git/hooks/pre-commit work/.git/config work/.git/config.worktree work/.git/commondir work/HEAD");
    assert_paths(policy, "write", "work/.git/objects/ab work/.git/index.lock work/.git/HEAD work/.git/config.lock");
    ck_assert_int_eq(verdict_on(policy, "work/.git/config").rule->kind, RULE_GIT_CONFIG);
}

TEST(without_a_repository_one_may_be_made)
{
    enter_project("work", "");
    assert_paths(DEFAULT_POLICY, "write", "work/.git/config work/.git/hooks");
}

TEST(a_subdirectory_widens_to_the_repository_unless_told_not_to)
{
    enter_project("work/sub", "git init -q work; mkdir work/sub");
    assert_paths(DEFAULT_POLICY, "write", "work/f work/.git/index");
    assert_paths(DEFAULT_POLICY, "guard", "work/.pi work/sub/.pi work/.git/hooks");
    assert_paths(MAKE_POLICY(.no_git_root = true), "read", "work/f work/.git/index");
    assert_paths(MAKE_POLICY(.mode = MODE_READ_ONLY), "read", "work/f work/.git/index");
}

TEST(a_repository_in_the_home_directory_does_not_open_it)
{
    enter_project("home/project", "git init -q home; mkdir home/project");
    assert_paths(DEFAULT_POLICY, "read", "home/f home/.git/index");
}

TEST(an_empty_git_directory_above_does_not_widen)
{
    enter_project("work/sub", "mkdir work/.git work/sub");
    assert_paths(DEFAULT_POLICY, "read", "work/f");
}

TEST(a_linked_worktree_opens_the_common_directory_but_not_the_main_tree)
{
    enter_project("work", LINKED_WORKTREE);
    const struct policy *policy = DEFAULT_POLICY;

    assert_paths(policy, "write", "outside/.git/objects/ab outside/.git/worktrees/work/index");
    assert_paths(policy, "read", "outside/f");
    assert_paths(policy, "guard",
                 "work/.git outside/.git/hooks outside/.git/config outside/.git/worktrees/work/commondir "
                 "outside/.git/worktrees/work/gitdir outside/.git/worktrees/work/config.worktree");
}

TEST(a_submodule_is_guarded_from_its_superproject)
{
    enter_project("work", SUBMODULE);
    assert_paths(DEFAULT_POLICY, "guard",
                 "work/lib/m/.git work/.git/modules/lib/m/config work/.git/modules/lib/m/hooks");
    assert_paths(DEFAULT_POLICY, "write", "work/lib/m/f work/.git/modules/lib/m/index");
}

TEST(a_submodule_opens_its_own_git_directory_but_not_the_superproject)
{
    enter_project("work/lib/m", SUBMODULE);
    assert_paths(DEFAULT_POLICY, "write", "work/.git/modules/lib/m/index");
    assert_paths(DEFAULT_POLICY, "read", "work/f work/.git/index");
}

TEST(a_listed_submodule_with_its_own_git_directory_is_guarded)
{
    enter_project("work", "git init -q work; git init -q work/m; git config -f work/.gitmodules submodule.m.path m");
    assert_paths(DEFAULT_POLICY, "guard", "work/m/.git/hooks work/m/.git/config");
}

static const char *const forgeries[] = {
    "echo 'gitdir: ../outside/.git' >work/.git",
    "ln -s ../outside/.git work/.git",
    "git -C outside worktree add -q ../other; cp other/.git work/.git",
    ("mkdir work/fake; echo 'gitdir: fake' >work/.git; echo ../.git >work/fake/gitdir;"
     "echo ../../outside/.git >work/fake/commondir"),
};

TEST_EACH(a_forged_git_entry_opens_no_other_repository, forgeries)
{
    enter_project("work", formatted(REPOSITORY("outside") "%s", forgeries[_i]));
    assert_paths(DEFAULT_POLICY, "read", "outside/f outside/.git/objects/ab");
    assert_paths(DEFAULT_POLICY, "guard", "work/.git");
}

TEST(a_nested_git_entry_leaves_the_outer_guards_on)
{
    enter_project("work/sub", "git init -q work; git init -q work/sub");
    assert_paths(MAKE_POLICY(RULES({ LEVEL_WRITE, .text = ".." })), "guard",
                 "work/.git/hooks work/sub/.git/hooks work/.pi");
}

TEST(a_broken_repository_keeps_its_guards)
{
    enter_project("work", "git init -q work; rm -r work/.git/HEAD work/.git/hooks");
    assert_paths(DEFAULT_POLICY, "guard", "work/.git/hooks work/.git/config");
}

TEST(what_the_config_includes_or_runs_is_guarded)
{
    enter_project("work", "git init -q work; cd work; git config core.hooksPath .husky;"
                          "git config include.path ../shared.cfg; git config includeIf.onbranch:x.path extra");
    assert_paths(DEFAULT_POLICY, "guard", "work/.husky/pre-commit work/shared.cfg work/.git/extra");
}

TEST(what_an_included_file_includes_or_runs_is_guarded)
{
    enter_project("work",
                  "git init -q work; cd work; git config include.path ../shared.cfg;"
                  "git config -f shared.cfg core.hooksPath .husky; git config -f shared.cfg include.path more.cfg");
    assert_paths(DEFAULT_POLICY, "guard", "work/.husky/pre-commit work/more.cfg");
}

TEST(hooks_switched_off_leave_dev_null_writable)
{
    enter_project("work", "git init -q work; git -C work config core.hooksPath /dev/null");
    assert_paths(DEFAULT_POLICY, "write", "/dev/null");
}

TEST(a_config_that_cannot_be_read_guards_the_whole_git_directory)
{
    enter_project("work", "git init -q work; chmod 0 work/.git/config");
    obey_file_modes();
    assert_paths(DEFAULT_POLICY, "guard", "work/.git/index");
}
