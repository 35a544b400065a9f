/* Paths as text. */
#include "base/path.h"

#include "support/test.h"

TEST(a_path_is_within_itself_and_its_ancestors)
{
    ck_assert(path_within("/a/b", "/a/b"));
    ck_assert(path_within("/a/b", "/a"));
    ck_assert(path_within("/a", "/"));
    ck_assert(path_within("/", "/"));
    ck_assert(!path_within("/a", "/a/b"));
    ck_assert(!path_within("/", "/a"));
}

TEST(a_prefix_is_not_an_ancestor)
{
    ck_assert(!path_within("/ab", "/a"));
    ck_assert(!path_within("/a/b.c", "/a/b"));
}

TEST(components_ignore_spare_slashes)
{
    const char *cursor = "//ab///c/";

    ck_assert_uint_eq(path_depth(cursor), 2);
    ck_assert_uint_eq(path_depth("/"), 0);
    ck_assert_uint_eq(path_component(&cursor), 2);
    ck_assert_str_eq(cursor, "ab///c/");
}

TEST(the_basename_is_the_last_component)
{
    ck_assert_str_eq(path_basename("/a/b.c"), "b.c");
    ck_assert_str_eq(path_basename("alone"), "alone");
    ck_assert_str_eq(path_basename("/"), "");
}

TEST(joining_puts_in_exactly_one_slash)
{
    char path[PATH_MAX];

    ck_assert_int_eq(path_join(path, "/", "a"), 0);
    ck_assert_int_eq(path_join(path, path, "b"), 0);
    ck_assert_int_eq(path_push(path, "c/d", 1), 0);
    ck_assert_str_eq(path, "/a/b/c");
}

TEST(popping_stops_at_the_root)
{
    char path[] = "/a/b";

    path_pop(path);
    ck_assert_str_eq(path, "/a");
    path_pop(path);
    ck_assert_str_eq(path, "/");
    path_pop(path);
    ck_assert_str_eq(path, "/");
}

TEST(a_path_may_fill_its_buffer_but_not_pass_it)
{
    char path[PATH_MAX];

    ck_assert_int_eq(path_copy(path, repeated("x", PATH_MAX - 1)), 0);
    assert_fails_with(path_copy(path, repeated("x", PATH_MAX)), ENAMETOOLONG);
    ck_assert_int_eq(path_join(path, "/a", repeated("x", PATH_MAX - 4)), 0);
    assert_fails_with(path_join(path, "/a", repeated("x", PATH_MAX - 3)), ENAMETOOLONG);
}
