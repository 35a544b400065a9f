/* The function that decides. */
#include "base/path.h"
#include "support/rules.h"

TEST(the_most_specific_rule_wins)
{
    struct policy *policy = POLICY(READ, USER("/w/keys/public", READ), RULE("/w", WRITE), USER("/w/keys", HIDE));

    ck_assert_str_eq(level_at(policy, "/"), "read");
    ck_assert_str_eq(level_at(policy, "/w/src/a.c"), "write");
    ck_assert_str_eq(level_at(policy, "/w/keys/id"), "hide");
    ck_assert_str_eq(level_at(policy, "/w/keys2"), "write");
    ck_assert_str_eq(level_at(policy, "/w/keys/public/id"), "read");
    ck_assert_str_eq(policy_decide(policy, "/w/keys/id").rule->source, "/w/keys");
}

static void assert_either_order_gives(struct rule one, struct rule other, const char *level)
{
    ck_assert_str_eq(level_at(POLICY(READ, one, other), one.path), level);
    ck_assert_str_eq(level_at(POLICY(READ, other, one), one.path), level);
}

TEST(at_one_path_the_stricter_of_equals_wins)
{
    assert_either_order_gives(USER("/p", WRITE), USER("/p", READ), "read");
    assert_either_order_gives(RULE("/p", WRITE), SECRET("/p"), "hide");
}

TEST(at_one_path_the_user_beats_a_built_in_rule)
{
    assert_either_order_gives(USER("/p", READ), SECRET("/p"), "read");
    assert_either_order_gives(USER("/p", WRITE), GUARD("/p"), "write");
    assert_either_order_gives(USER("/p", HIDE), RULE("/p", WRITE), "hide");
}

TEST(at_one_path_a_grant_beats_the_user)
{
    assert_either_order_gives(USER("/p", READ), RULE("/p", WRITE, .origin = ORIGIN_GRANT), "write");
}

TEST(a_wildcard_lifts_no_built_in_protection)
{
    assert_either_order_gives(SECRET("/p"), USER("/p", WRITE, .from_pattern = true), "hide");
    assert_either_order_gives(GUARD("/w/.pi"), USER("/w", WRITE, MATCHING("*")), "read");
}

TEST(a_wildcard_lifts_nothing_beneath_a_protection)
{
    struct rule pattern = USER("/w", WRITE, MATCHING("*/*.json"), .named_depth = 1);
    struct rule match = USER("/w/p/a.json", WRITE, .from_pattern = true, .named_depth = 1);

    ck_assert_str_eq(level_at(POLICY(READ, GUARD("/w/p"), pattern), match.path), "read");
    ck_assert_str_eq(level_at(POLICY(READ, GUARD("/w/p"), match), match.path), "read");
    ck_assert_str_eq(level_at(POLICY(READ, SECRET("/w/p"), pattern), match.path), "hide");
    ck_assert_str_eq(level_at(POLICY(READ, SECRET("/w/p"), match), match.path), "hide");
    ck_assert_str_eq(level_at(POLICY(READ, GUARD("/w/p"), pattern), "/w/other/a.json"), "write");
}

TEST(a_pattern_that_names_a_protection_lifts_it_for_its_matches)
{
    struct rule pattern = USER("/w/p", WRITE, MATCHING("*.json"), .named_depth = 2);

    ck_assert_str_eq(level_at(POLICY(READ, GUARD("/w/p"), pattern), "/w/p/a.json"), "write");
    ck_assert_str_eq(level_at(POLICY(READ, SECRET("/w/p"), pattern), "/w/p/a.json"), "write");
    ck_assert_str_eq(level_at(POLICY(READ, SECRET("/w/p"), pattern), "/w/p/key"), "hide");
}

TEST(a_wildcard_can_hide_within_a_guard_and_open_a_secret_that_was_lifted_by_name)
{
    struct rule hiding = USER("/w", HIDE, MATCHING("*/*.json"), .named_depth = 1);
    struct rule writing = USER("/w", WRITE, MATCHING("*/*.json"), .named_depth = 1);

    ck_assert_str_eq(level_at(POLICY(WRITE, GUARD("/w/p"), hiding), "/w/p/a.json"), "hide");
    ck_assert_str_eq(level_at(POLICY(READ, SECRET("/w/p"), USER("/w/p", READ), writing), "/w/p/a.json"), "write");
}

TEST(a_wildcard_does_not_keep_a_named_rule_from_lifting_a_protection)
{
    struct rule named = USER("/p", WRITE);
    struct rule matched = USER("/p", WRITE, .from_pattern = true);

    ck_assert_str_eq(level_at(POLICY(READ, named, matched, GUARD("/p")), "/p"), "write");
    ck_assert_str_eq(level_at(POLICY(READ, matched, named, GUARD("/p")), "/p"), "write");
}

TEST(a_wider_rule_of_the_user_leaves_protections_in_force)
{
    struct policy *policy = POLICY(READ, USER("/home/a", WRITE), SECRET("/home/a/.ssh"), GUARD("/home/a/.bashrc"));

    ck_assert_str_eq(level_at(policy, "/home/a/.ssh/id"), "hide");
    ck_assert_str_eq(level_at(policy, "/home/a/.bashrc"), "read");
}

static const enum rule_kind limits[] = { RULE_GUARD, RULE_GIT_CONFIG, RULE_PIN };

TEST_EACH(a_guard_takes_writing_away_and_reveals_nothing, limits)
{
    struct rule guard = RULE("/w/.git/config", READ, .kind = limits[_i]);

    ck_assert_str_eq(level_at(POLICY(READ, guard, RULE("/w", WRITE)), guard.path), "read");
    ck_assert_str_eq(level_at(POLICY(READ, guard, USER("/w", HIDE)), guard.path), "hide");
    ck_assert_str_eq(level_at(POLICY(HIDE, guard), guard.path), "hide");
}

TEST(a_git_config_that_is_guarded_for_another_reason_too_is_a_plain_guard)
{
    struct rule config = RULE("/c", READ, .kind = RULE_GIT_CONFIG);

    ck_assert_int_eq(policy_decide(POLICY(WRITE, config, GUARD("/c")), "/c").rule->kind, RULE_GUARD);
    ck_assert_int_eq(policy_decide(POLICY(WRITE, GUARD("/c"), config), "/c").rule->kind, RULE_GUARD);
}

TEST(a_pattern_is_as_specific_as_the_paths_that_it_matches)
{
    struct policy *policy =
        POLICY(READ, USER("/w", HIDE, MATCHING("*/*.key")), USER("/w/a", WRITE), USER("/w/a/b.key/open", READ));

    ck_assert_str_eq(level_at(policy, "/w/a/b.key"), "hide");
    ck_assert_str_eq(level_at(policy, "/w/a/b.key/inside"), "hide");
    ck_assert_str_eq(level_at(policy, "/w/a/b.key/open"), "read");
    ck_assert_str_eq(level_at(policy, "/w/a/b/c.key"), "write");
    ck_assert_str_eq(level_at(policy, "/wa/b.key"), "read");
}

TEST(protection_below_names_only_what_is_strictly_beneath)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), USER("/w/a/b", READ), USER("/w/c/d", WRITE));

    ck_assert_str_eq(policy_protection_below(policy, "/w")->path, "/w/a/b");
    ck_assert_ptr_null(policy_protection_below(policy, "/w/a/b"));
    ck_assert_ptr_null(policy_protection_below(policy, "/w/c"));
    ck_assert_ptr_null(policy_protection_below(policy, "/w/unnamed"));
}

TEST(protection_below_names_a_guard_first_and_omits_a_lifted_one)
{
    struct policy *policy = POLICY(WRITE, USER("/w/a", HIDE), GUARD("/w/b"), USER("/w/c", HIDE));

    ck_assert_str_eq(policy_protection_below(policy, "/w")->path, "/w/b");
    ck_assert_ptr_null(policy_protection_below(POLICY(WRITE, GUARD("/w/b"), USER("/w/b", WRITE)), "/w"));
}

TEST(protection_below_counts_matches_that_could_appear)
{
    struct policy *policy = POLICY(WRITE, USER("/w", HIDE, MATCHING("app*/.env")));

    ck_assert_ptr_nonnull(policy_protection_below(policy, "/"));
    ck_assert_ptr_nonnull(policy_protection_below(policy, "/w/app2"));
    ck_assert_ptr_null(policy_protection_below(policy, "/w/docs"));
}

TEST(nodes_know_which_ancestors_exist)
{
    struct policy *policy = POLICY(READ, GUARD("/a/b/c", .missing = 2));

    ck_assert_int_eq(policy_find(policy, "/a")->type, FILE_DIRECTORY);
    ck_assert_int_eq(policy_find(policy, "/a/b")->type, FILE_ABSENT);
    ck_assert_ptr_eq(policy_child(policy, policy->root, "a"), policy_find(policy, "/a"));
    ck_assert_ptr_null(policy_find(policy, "/a/c"));
}

TEST(the_home_directory_and_its_ancestors_are_too_wide)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE));

    ck_assert(policy_is_too_wide(policy, "/") && policy_is_too_wide(policy, "/home"));
    ck_assert(policy_is_too_wide(policy, "/home/a"));
    ck_assert(!policy_is_too_wide(policy, "/home/a/project") && !policy_is_too_wide(policy, "/home/ab"));
}

TEST(a_socket_is_allowed_by_its_name_or_its_directory)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE));

    string_list_add(&test_arena, &policy->sockets, "/w/db");
    ck_assert(policy_allows_socket(policy, "/w/db") && policy_allows_socket(policy, "/w/db/socket"));
    ck_assert(!policy_allows_socket(policy, "/w/db2"));
}

TEST(ten_thousand_rules_all_hold)
{
    enum { COUNT = 10000 };
    struct rule *rules = arena_alloc(&test_arena, COUNT * sizeof *rules);

    for (int i = 0; i < COUNT; i++)
        rules[i] = USER(formatted("/w/%d/%d", i % 100, i), HIDE);
    struct policy *policy = policy_of(LEVEL_READ, rules, COUNT);
    for (int i = 0; i < COUNT; i++)
        ck_assert_str_eq(policy_decide(policy, rules[i].path).rule->path, rules[i].path);
}

/* The order of rules as the documentation gives it: deeper, then the user's, then stricter. */
static size_t rank(const struct rule *rule)
{
    return path_depth(rule->path) * 100 + (size_t)rule->origin * 10 + (LEVEL_WRITE - rule->level);
}

static enum level expected_level(const struct rule *rules, size_t count, const char *path)
{
    const struct rule *best = &RULE("/", READ);

    for (size_t i = 0; i < count; i++)
        if (path_within(path, rules[i].path) && rank(&rules[i]) > rank(best))
            best = &rules[i];
    return best->level;
}

TEST_TIMES(random_rules_decide_as_documented_whatever_their_order, 4)
{
    struct rule rules[24];

    random_seed(_i);
    for (int round = 0; round < 100; round++) {
        for (size_t i = 0; i < COUNT_OF(rules); i++) {
            rules[i] = RULE(random_path(), HIDE);
            rules[i].level = (enum level)random_below(3);
            rules[i].origin = (enum origin)random_below(3);
        }
        struct policy *policy = policy_of(LEVEL_READ, rules, COUNT_OF(rules));
        for (int probe = 0; probe < 30; probe++) {
            const char *path = random_path();
            ck_assert_int_eq(policy_decide(policy, path).level, expected_level(rules, COUNT_OF(rules), path));
        }
    }
}

TEST_TIMES(adding_a_random_guard_never_widens, 4)
{
    random_seed(_i);
    for (int round = 0; round < 1000; round++) {
        struct policy *policy = random_policy((enum level)random_below(3));
        const char *guarded = random_path();
        const char *path = formatted("%s%s", guarded, random_below(2) ? random_path() : "");
        enum level before = policy_decide(policy, path).level;
        policy_add(policy, &GUARD(guarded, ABSENT));
        ck_assert_int_le(policy_decide(policy, path).level, before);
    }
}
