/* Finding the files that match patterns. */
#include "config/glob.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"

static glob_matches find(struct glob_pattern *patterns, size_t count)
{
    glob_matches matches = { 0 };

    ck_assert_int_eq(glob_find(&test_arena, &(glob_patterns){ patterns, count, count }, &matches), 0);
    return matches;
}

/* Relative paths, each with its owner in front and "?" behind a directory that could not be listed. */
static const char *described(glob_matches matches)
{
    size_t prefix = strlen(scratch_path("")) + 1;
    string_list words = { 0 };

    EACH(match, matches)
        string_list_add(
            &test_arena, &words,
            formatted("%s%s%s", (const char *)match->owner, match->path + prefix, match->unlisted ? "?" : ""));
    return sorted(words);
}

static const char *found(const char *pattern)
{
    return described(find(&(struct glob_pattern){ scratch_path(""), pattern, "" }, 1));
}

static const struct {
    const char *pattern, *expected;
} searches[] = {
    { "*.env", ".env top.env" },
    { "?/.env", "a/.env l/.env" },
    { "[ab]/*/.env", "a/b/.env" },
    { "**/.env", ".env a/.env a/b/.env" },
    { "**/**/.env", ".env a/.env a/b/.env" },
    { "a/**/b", "a/b a/b/b" },
    { "**/b/**/b", "a/b/b" },
    { "**/loop", "a/loop" },
    { "[a]/\\*", "a/*" },
    { "*/none", "" },
    { "top.env/*", "" },
};

TEST_EACH(a_pattern_finds_each_match_once_and_only_single_steps_follow_symlinks, searches)
{
    shell("mkdir -p a/b/b; touch .env top.env a/.env a/b/.env 'a/*'; ln -s a l; ln -s loop a/loop");
    ck_assert_str_eq(found(searches[_i].pattern), searches[_i].expected);
}

TEST(an_escape_means_the_same_whether_a_name_is_listed_or_looked_up)
{
    shell("mkdir a; touch 'a/my key'");
    ck_assert_str_eq(found("**/my\\ key"), "a/my key");
    ck_assert_str_eq(found("*/my\\ key"), "a/my key");
}

TEST(patterns_that_share_a_walk_keep_their_owners)
{
    shell("mkdir a; touch x a/x a/y");
    struct glob_pattern patterns[] = {
        { scratch_path(""), "**/x", "1:" },
        { scratch_path("a"), "*", "2:" },
        { scratch_path(""), "*/?", "3:" },
    };
    ck_assert_str_eq(described(find(patterns, COUNT_OF(patterns))), "1:a/x 1:x 2:a/x 2:a/y 3:a/x 3:a/y");
}

TEST(a_directory_that_cannot_be_listed_is_reported)
{
    shell("mkdir locked; touch locked/.env; chmod 100 locked");
    obey_file_modes();
    assert_contains(found("**/.env"), "locked/.?");
    ck_assert_str_eq(found("*/.env"), "locked/.env");
}

TEST(a_tree_deeper_than_any_path_is_reported_not_skipped)
{
    const char *name = repeated("d", 100);

    for (int depth = 0; depth < 50; depth++)
        ck_assert(mkdir(name, 0700) == 0 && chdir(name) == 0);
    write_file(".env", "");

    glob_matches matches = find(&(struct glob_pattern){ scratch_path(""), "**/.env", "" }, 1);
    ck_assert_uint_gt(matches.count, 0);
    EACH(match, matches)
        ck_assert(match->unlisted && strlen(match->path) < PATH_MAX);
}

TEST(many_recursive_steps_do_not_multiply_the_work)
{
    shell(formatted("mkdir -p %sx", repeated("a/", 60)));
    ck_assert_str_eq(found(formatted("%s**/x", repeated("**/a/", 20))), formatted("%sx", repeated("a/", 60)));
}
