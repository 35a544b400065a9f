/* Which changes to a git config are harmless, and which keys name a program. */
#include "config/gitkeys.h"

#include "support/project.h"

#define ORIGIN "[remote \"origin\"]\nurl = https://example.invalid/a.git\n"
#define BRANCH "[branch \"main\"]\nremote = origin\nmerge = refs/heads/main\n"
#define PAGERS "[core]\npager = more\npager = less\n"

static const gitconfig *parsed(const char *content)
{
    gitconfig *config = arena_alloc(&test_arena, sizeof *config);

    ck_assert_int_eq(gitconfig_parse(&test_arena, content, strlen(content), config), 0);
    return config;
}

static const char *unsafe_key(const char *before, const char *after)
{
    return gitkeys_first_unsafe_change(DEFAULT_POLICY, parsed(before), parsed(after));
}

static bool accepts_url(const char *url)
{
    return !unsafe_key("", formatted("[remote \"origin\"]\nurl = \"%s\"\n", url));
}

static const struct {
    const char *before, *after, *unsafe;
} changes[] = {
    { PAGERS, PAGERS "[user]\nname = Zoë O'Neil\n", NULL },
    { "", ORIGIN BRANCH, NULL },
    { ORIGIN BRANCH, "", NULL },
    { "[remote \"old\"]\nurl = ../old\n", "[remote \"old\"]\nurl = ../old\n[pull]\nrebase\n", NULL },
    { "", "[CORE]\nFsMonitor = program\n", "core.fsmonitor" },
    { "", "[unheard]\nof = 1\n", "unheard.of" },
    { PAGERS, "[core]\npager = more\n", "core.pager" },
    { PAGERS, "[core]\npager = less\npager = more\n", "core.pager" },
    { "[core]\nbare =\n", "[core]\nbare\n", "core.bare" },
    { "", "[user]\nname = \x1b[2J\n", "user.name" },
    { "", "[pull]\nrebase = two words\n", "pull.rebase" },
    { "", "[branch \"main\"]\nmerge = --option\n", "branch.main.merge" },
    { "", "[branch \"-x\"]\nrebase = true\n", "branch.-x.rebase" },
    { ORIGIN BRANCH, BRANCH, "branch.main.remote" }, /* Git would now take "origin" for a directory. */
};

TEST_EACH(only_known_keys_may_change_and_only_to_plain_values, changes)
{
    enter_project("work", "");
    ck_assert_pstr_eq(unsafe_key(changes[_i].before, changes[_i].after), changes[_i].unsafe);
}

TEST(a_flood_of_harmless_keys_is_refused)
{
    enter_project("work", "");
    ck_assert_ptr_nonnull(unsafe_key("", repeated("[user]\nname = a\n", 5000)));
}

static const struct {
    const char *url;
    bool accepted;
} urls[] = {
    { "https://example.invalid/a.git", true },
    { "ssh://git@example.invalid:22/a", true },
    { "git@example.invalid:a/b.git", true },
    { "helper::address", false },
    { "helper://address", false },
    { "ssh://-option/a", false },
    { "git@-option:a", false },
    { "sub/repository", false },
    { "./a:b", false },
    { "", false },
};

TEST_EACH(a_url_may_name_a_host_but_no_helper_option_or_relative_path, urls)
{
    enter_project("work", "");
    ck_assert_int_eq(accepts_url(urls[_i].url), urls[_i].accepted);
}

TEST(a_local_remote_must_exist_where_no_command_can_write)
{
    enter_project("work", "mkdir outside/r work/r; ln -s ../outside/r work/link");
    ck_assert(accepts_url(scratch_path("outside/r")));
    ck_assert(accepts_url(formatted("file://%s", scratch_path("outside/r"))));
    ck_assert(!accepts_url(scratch_path("outside/none")));
    ck_assert(!accepts_url(scratch_path("work/r")));
    ck_assert(!accepts_url(scratch_path("work/link")));
    ck_assert(!accepts_url(scratch_path("")));
}

static const struct {
    const char *content, *key;
} programs[] = {
    { ORIGIN BRANCH, NULL },
    { "[core]\nfsmonitor = false\nhooksPath = /dev/null\n[alias]\nst = status\n", NULL },
    { PAGERS, "core.pager" },
    { "[alias]\nst = !program\n", "alias.st" },
    { "[filter \"x\"]\nclean = program\n", "filter.x.clean" },
    { "[includeIf \"onbranch:main\"]\npath = more\n", "includeif.onbranch:main.path" },
    { "[remote \"origin\"]\nurl = helper::address\n", "remote.origin.url" },
};

TEST_EACH(a_key_that_makes_git_run_a_program_is_named, programs)
{
    ck_assert_pstr_eq(gitkeys_first_program(parsed(programs[_i].content)), programs[_i].key);
}
