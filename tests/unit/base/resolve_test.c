/* Spellings turned into canonical paths. */
#include "base/resolve.h"

#include <limits.h>
#include <stdlib.h>

#include "support/scratch.h"

static const char tree[] = "mkdir -p a/b; touch a/f; ln -s a/b down; ln -s .. a/b/up; ln -s \"$PWD/a\" absolute;"
                           "ln -s down chain; ln -s a/new/file dangling";

static struct resolved resolved(const char *text)
{
    struct resolved where;

    ck_assert_int_eq(resolve_path(&test_arena, scratch_path(""), text, &where), 0);
    return where;
}

static const struct {
    const char *text, *path;
    enum file_type type;
    size_t missing, links;
} spellings[] = {
    { "", "", FILE_DIRECTORY, 0, 0 },
    { "./a//b/./", "a/b", FILE_DIRECTORY, 0, 0 },
    { "a/b/../f", "a/f", FILE_REGULAR, 0, 0 },
    { "down/../f", "a/f", FILE_REGULAR, 0, 1 }, /* `..` is the target's parent, not the link's. */
    { "absolute/f", "a/f", FILE_REGULAR, 0, 1 },
    { "chain/up", "a", FILE_DIRECTORY, 0, 3 },
    { "a/x/y", "a/x/y", FILE_ABSENT, 2, 0 },
    { "a/f/x", "a/f/x", FILE_ABSENT, 1, 0 },
    { "dangling", "a/new/file", FILE_ABSENT, 2, 1 },
    { "gone/../down", "a/b", FILE_DIRECTORY, 0, 1 },
};

TEST_EACH(a_spelling_gives_the_file_that_it_means, spellings)
{
    shell(tree);
    struct resolved where = resolved(spellings[_i].text);

    ck_assert_str_eq(where.path, scratch_path(spellings[_i].path));
    ck_assert_int_eq(where.type, spellings[_i].type);
    ck_assert_uint_eq(where.missing, spellings[_i].missing);
    ck_assert_uint_eq(where.links.count, spellings[_i].links);
}

TEST(the_root_is_its_own_parent)
{
    ck_assert_str_eq(resolved("/../..").path, "/");
}

TEST(each_link_is_recorded_where_it_really_is)
{
    shell(tree);
    struct resolved where = resolved("down/up");

    ck_assert_uint_eq(where.links.count, 2);
    ck_assert_str_eq(where.links.items[1].path, scratch_path("a/b/up"));
    ck_assert_str_eq(where.links.items[1].target, "..");
}

TEST(a_loop_fails_and_still_names_its_links)
{
    struct resolved where;

    shell("ln -s two one; ln -s one two");
    assert_fails_with(resolve_path(&test_arena, scratch_path(""), "one", &where), ELOOP);
    ck_assert_uint_ge(where.links.count, 2);
    ck_assert_str_eq(where.links.items[1].path, scratch_path("two"));
}

TEST(what_lies_in_a_locked_directory_is_absent_and_the_lock_is_named)
{
    shell("mkdir -p locked/inside; chmod 0 locked");
    obey_file_modes();
    struct resolved where = resolved("locked/inside/file");

    ck_assert_int_eq(where.type, FILE_ABSENT);
    ck_assert_uint_eq(where.locked_length, strlen(scratch_path("locked")));
    ck_assert_uint_eq(resolved("locked/inside/../..").locked_length, 0);
}

TEST(a_path_that_is_too_long_is_an_error)
{
    struct resolved where;

    assert_fails_with(resolve_path(&test_arena, scratch_path(""), repeated("x/", PATH_MAX), &where), ENAMETOOLONG);
    assert_fails_with(resolve_path(&test_arena, scratch_path(""), repeated("x", NAME_MAX + 1), &where), ENAMETOOLONG);
}

TEST(random_spellings_agree_with_realpath)
{
    static const char *const names[] = { "a", "b", "f", "down", "up", "absolute", "chain", ".", "..", "" };
    char expected[PATH_MAX];
    int compared = 0;

    shell(tree);
    random_seed(1);
    for (int round = 0; round < 5000; round++) {
        const char *text = ".";
        for (size_t count = random_below(6); count > 0; count--)
            text = formatted("%s/%s", text, RANDOM_ITEM(names));
        if (realpath(text, expected)) {
            ck_assert_str_eq(resolved(text).path, expected);
            compared++;
        }
    }
    ck_assert_int_gt(compared, 1000);
}
