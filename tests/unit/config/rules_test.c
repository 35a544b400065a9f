/* The user's rules, resolved and expanded. */
#include "support/project.h"

static const char *const spellings[] = { "../home/d", "~/d/", "./../outside/../home//d/.", "link", "~/d/**" };

TEST_EACH(a_rule_is_about_the_file_however_it_is_spelled, spellings)
{
    enter_project("work", "mkdir home/d; ln -s ../home/d work/link");
    const struct policy *policy = MAKE_POLICY(RULES({ LEVEL_HIDE, .text = spellings[_i] }));

    assert_paths(policy, "hide", "home/d home/d/f");
    assert_paths(policy, "read", "home/d2");
    ck_assert_str_eq(verdict_on(policy, "home/d").rule->source, formatted("--hide %s", spellings[_i]));
}

TEST(naming_a_guard_or_a_secret_lifts_it_and_a_wildcard_does_not)
{
    enter_project("work", "mkdir work/.pi home/.aws");
    const struct policy *named = MAKE_POLICY(RULES({ LEVEL_WRITE, .text = ".pi" }, { LEVEL_READ, .text = "~/.aws" }));
    const struct policy *matched = MAKE_POLICY(RULES({ LEVEL_WRITE, .text = "*" }, { LEVEL_READ, .text = "~/.*" }));

    assert_paths(named, "write", "work/.pi/f");
    assert_paths(named, "read", "home/.aws/f");
    assert_paths(matched, "guard", "work/.pi/f");
    assert_paths(matched, "hide", "home/.aws/f");
}

static const char *const deep_patterns[] = { "../**/*.json", "../*/*/*.json", "../*/*/a.json" };

TEST_EACH(a_wildcard_reaches_into_no_guard_or_secret, deep_patterns)
{
    enter_project("work", "for d in work/.pi work/app home/.aws; do mkdir $d; touch $d/a.json; done");
    const struct policy *policy =
        MAKE_POLICY(.mode = MODE_READ_ONLY, RULES({ LEVEL_WRITE, .text = deep_patterns[_i] }));

    assert_paths(policy, "write", "work/app/a.json");
    assert_paths(policy, "guard", "work/.pi/a.json");
    assert_paths(policy, "hide", "home/.aws/a.json");
}

TEST(a_plain_pattern_covers_later_files_and_a_recursive_one_those_that_exist)
{
    enter_project("work", "mkdir -p work/a/b; touch work/old.key work/.env work/a/b/.env");
    const struct policy *policy =
        MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "*.key" }, { LEVEL_HIDE, .text = "**/.env" }));

    assert_paths(policy, "hide", "work/old.key work/new.key work/.env work/a/b/.env");
    assert_paths(policy, "write", "work/a/new.key work/a/.env");
}

TEST(a_match_that_is_a_symlink_hides_its_target_and_holds_the_link)
{
    enter_project("work", "touch outside/real; ln -s ../outside/real work/.env");
    const struct policy *policy = MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "**/.env" }));

    assert_paths(policy, "hide", "outside/real");
    assert_paths(policy, "read", "work/.env");
}

TEST(a_directory_that_a_hiding_pattern_cannot_search_is_hidden_whole)
{
    enter_project("work", "mkdir work/locked; touch work/locked/.env; chmod 100 work/locked");
    obey_file_modes();
    assert_paths(MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "**/.env" })), "hide", "work/locked/.env");
}

TEST(a_file_whose_name_looks_like_a_pattern_is_meant_itself)
{
    enter_project("outside", "mkdir 'outside/[id]' outside/i");
    const struct policy *policy = MAKE_POLICY(.mode = MODE_READ_ONLY, RULES({ LEVEL_WRITE, .text = "[id]" }));

    assert_paths(policy, "write", "outside/[id]/f");
    assert_paths(policy, "read", "outside/i/f");
}

TEST(a_malformed_rule_is_refused)
{
    enter_project("work", "");
    ck_assert_str_eq(REFUSAL(RULES({ LEVEL_HIDE, .text = "a[b" })), "bad-pattern");
    ck_assert_str_eq(REFUSAL(RULES({ LEVEL_HIDE, .text = "*/../a" })), "bad-pattern");
    ck_assert_str_eq(REFUSAL(RULES({ LEVEL_WRITE, .text = "" })), "bad-path");
}

static const struct rule_setting through_planted_links[] = {
    { LEVEL_WRITE, .text = "out" },   { LEVEL_WRITE, .text = "out/new" }, { LEVEL_WRITE, .text = "o*" },
    { LEVEL_WRITE, .text = "out/*" }, { LEVEL_WRITE, .text = "pi" },      { LEVEL_READ, .text = "keys" },
};

TEST_EACH(a_planted_link_widens_nothing, through_planted_links)
{
    enter_project("work",
                  "mkdir home/.ssh; ln -s ../outside work/out; ln -s ../home/.ssh work/keys; ln -s .pi work/pi");
    ck_assert_str_eq(REFUSAL(RULES(through_planted_links[_i])), "untrusted-symlink");
}

TEST(a_link_in_a_tree_that_another_rule_opens_counts_as_planted)
{
    enter_project("work", "mkdir home/cache; ln -s ../../outside home/cache/link");
    assert_paths(MAKE_POLICY(RULES({ LEVEL_WRITE, .text = "~/cache/link" })), "write", "outside/f");
    ck_assert_str_eq(REFUSAL(RULES({ LEVEL_WRITE, .text = "~/cache/link" }, { LEVEL_WRITE, .text = "~/cache" })),
                     "untrusted-symlink");
}

TEST(a_hidden_file_is_marked_when_git_tracks_it)
{
    enter_project("work", "cd work; git init -q; touch kept loose; git add kept");
    const struct policy *policy = MAKE_POLICY(RULES({ LEVEL_HIDE, .text = "kept" }, { LEVEL_HIDE, .text = "loose" }));

    ck_assert(verdict_on(policy, "work/kept").rule->tracked);
    ck_assert(!verdict_on(policy, "work/loose").rule->tracked);
}
