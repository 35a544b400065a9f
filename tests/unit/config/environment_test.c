/* The command's environment. */
#include "config/config.h"
#include "support/rules.h"

#define STRINGS(...)                                                                                                   \
    {                                                                                                                  \
        .items = (const char *[]){ __VA_ARGS__ }, .count = COUNT_OF(((const char *[]){ __VA_ARGS__ }))                 \
    }

static const char *environment(struct settings settings, char *const *inherited)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE));
    struct cordon_error err;
    string_list words = { 0 };
    char **entries;

    policy->strict = settings.strict;
    policy->scratch = settings.strict ? "/s" : NULL;
    ck_assert_int_eq(config_make_environment(&settings, policy, inherited, false, &entries, &err), 0);
    for (; *entries; entries++)
        string_list_add(&test_arena, &words, *entries);
    return sorted(words);
}

static char *const usual[] = { "A=1", "AB=2", "B_TOKEN=A", "HOME=/h", NULL };

TEST(everything_is_inherited_by_default)
{
    ck_assert_str_eq(environment((struct settings){ 0 }, usual), "A=1 AB=2 B_TOKEN=A HOME=/h");
}

TEST(the_last_setting_replaces_every_inherited_copy)
{
    struct settings settings = { .env = STRINGS("A=x", "A=y=z", "NEW=") };
    ck_assert_str_eq(environment(settings, (char *[]){ "A=1", "AB=2", "A=3", NULL }), "A=y=z AB=2 NEW=");
}

TEST(unsetting_matches_whole_names_and_never_values)
{
    ck_assert_str_eq(environment((struct settings){ .unset_env = STRINGS("*A") }, usual), "AB=2 B_TOKEN=A HOME=/h");
    ck_assert_str_eq(environment((struct settings){ .unset_env = STRINGS("*_TOKEN", "A*") }, usual), "HOME=/h");
}

TEST(a_named_variable_survives_clearing_and_unsetting)
{
    ck_assert_str_eq(environment((struct settings){ .clear_env = true }, usual), "");
    ck_assert_str_eq(environment((struct settings){ .clear_env = true, .env = STRINGS("AB", "NONE") }, usual), "AB=2");
    ck_assert_str_eq(environment((struct settings){ .unset_env = STRINGS("*"), .env = STRINGS("A") }, usual), "A=1");
}

TEST(strict_points_home_and_tmpdir_at_the_private_directories)
{
    char *inherited[] = { "HOME=/h", "XDG_CACHE_HOME=/h/c", "PATH=/bin", NULL };

    ck_assert_str_eq(environment((struct settings){ .strict = true }, inherited),
                     "HOME=/s/home PATH=/bin TMPDIR=/s/tmp");
    ck_assert_str_eq(
        environment((struct settings){ .strict = true, .clear_env = true, .env = STRINGS("HOME=/w") }, inherited),
        "HOME=/w TMPDIR=/s/tmp");
}
