/* The narrowest grant for a denial, and the advice that goes with it. */
#include "policy/grant.h"

#include "support/rules.h"

static const struct policy *usual_policy(void)
{
    return POLICY(READ, RULE("/w", WRITE), GUARD("/w/.git/hooks"),
                  RULE("/w/.git/config", READ, .kind = RULE_GIT_CONFIG),
                  SECRET("/home/a/.config/git/credentials", A_FILE), RULE("/dev", HIDE, .kind = RULE_DEV),
                  USER("/w/vendor", READ), USER("/w", READ, MATCHING("*.lock")));
}

static const struct {
    const char *path, *grant, *advice;
} denials[] = {
    { "/home/a/.cache/x", "/home/a/.cache", "allow it with --write /home/a/.cache" },
    { "/home/a/x", "/home/a/x", "allow it with --write /home/a/x" },
    { "/home/x", "/home/x", "allow it with --write /home/x" },
    { "/x", "/x", "allow it with --write /x" },
    { "/dev/kvm", "/dev/kvm", "allow it with --write /dev/kvm" },
    { "/home/a/.config/git/credentials", "/home/a/.config/git/credentials",
      "allow it with --write /home/a/.config/git/credentials" },
    { "/w/vendor/lib/x", "/w/vendor/lib", "allow it with --write /w/vendor/lib" },
    { "/w/vendor/x", "/w/vendor", "allow it by dropping that option" },
    { "/w/a.lock", "/w/a.lock", "allow it by dropping that option" },
    { "/w/.git/hooks/pre-commit", NULL, "lift the guard with --write /w/.git/hooks" },
    { "/w/.git/config", NULL, "lift the guard with --write /w/.git/config" },
    { "/srv/[id] */x", "/srv/[id] *", "allow it with --write '/srv/\\[id] \\*'" },
    { "/srv/\x1b/x", "/srv/\x1b", "allow it with --write $'/srv/\\x1b'" },
};

TEST_EACH(a_denial_gets_the_narrowest_grant_and_advice_that_can_be_pasted, denials)
{
    AUTO_TEXT struct text advice = { 0 };
    const struct policy *policy = usual_policy();
    const struct rule *rule = policy_decide(policy, denials[_i].path).rule;
    char buffer[PATH_MAX];
    const char *grant = grant_for(policy, denials[_i].path, rule, buffer) ? buffer : NULL;

    ck_assert_pstr_eq(grant, denials[_i].grant);
    grant_add_advice(&advice, LEVEL_WRITE, rule, grant);
    ck_assert_str_eq(advice.bytes, denials[_i].advice);
}

TEST(a_grant_allows_what_was_denied_and_is_never_too_wide)
{
    char grant[PATH_MAX];

    random_seed(1);
    for (int round = 0; round < 1000; round++) {
        struct policy *policy = random_policy(LEVEL_READ);
        const char *path = random_path();
        ck_assert(grant_for(policy, path, policy_decide(policy, path).rule, grant));
        ck_assert(!policy_is_too_wide(policy, grant));
        policy_add(policy, &RULE(grant, WRITE, .origin = ORIGIN_GRANT, ABSENT));
        ck_assert_str_eq(level_at(policy, path), "write");
    }
}
