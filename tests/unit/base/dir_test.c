/* Reading and removing directories. */
#include "base/dir.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"

static void assert_removed(const char *name)
{
    ck_assert_int_eq(dir_remove_tree(AT_FDCWD, name), 0);
    assert_fails_with(access(name, F_OK), ENOENT);
}

TEST(entries_come_with_their_own_type_and_without_the_dots)
{
    static const char *const types[] = { "absent", "regular", "directory", "symlink", "special" };
    AUTO_DIR struct dir dir = { .fd = -1 };
    string_list entries = { 0 };

    shell("touch .f; mkdir d; ln -s d l; mkfifo p");
    ck_assert_int_eq(dir_open(&dir, AT_FDCWD, "."), 0);
    while (dir_next(&dir)) {
        ck_assert_int_eq(file_type_at(dir.fd, dir.name), dir.type);
        string_list_add(&test_arena, &entries, formatted("%s:%s", dir.name, types[dir.type]));
    }
    ck_assert_str_eq(sorted(entries), ".f:regular d:directory l:symlink p:special");
    ck_assert_int_eq(file_type_at(dir.fd, "none"), FILE_ABSENT);
}

TEST(a_directory_larger_than_the_buffer_is_read_whole)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    int count = 0;

    shell("touch $(seq 1000)");
    for (dir_open(&dir, AT_FDCWD, "."); dir_next(&dir);)
        count++;
    ck_assert_int_eq(count, 1000);
    ck_assert_int_eq(dir.error, 0);
}

TEST(a_symlink_is_not_opened_and_yields_no_entries)
{
    AUTO_DIR struct dir dir = { .fd = -1 };

    shell("mkdir d; touch d/f; ln -s d l");
    ck_assert_int_eq(dir_open(&dir, AT_FDCWD, "l"), -1);
    ck_assert(!dir_next(&dir));
    ck_assert_int_eq(dir.error, ENOTDIR);
}

TEST(removal_follows_no_symlink)
{
    shell("mkdir -p tree/sub kept; touch kept/f; chmod 500 kept; ln -s ../kept tree/l; ln -s ../../kept tree/sub/l");
    assert_removed("tree");
    shell("test -f kept/f; test $(stat -c %a kept) = 500");
}

TEST(a_symlink_in_place_of_the_tree_is_refused)
{
    shell("mkdir kept; touch kept/f; ln -s kept tree");
    assert_fails_with(dir_remove_tree(AT_FDCWD, "tree"), ENOTDIR);
    shell("test -f kept/f; test $(stat -c %a kept) = 755");
}

TEST(locked_directories_are_removed)
{
    shell("mkdir -p tree/a/b/c; touch tree/f tree/a/b/f; mkfifo tree/a/p; chmod 0 tree/a/b/c tree/a/b tree/a tree");
    obey_file_modes();
    assert_fails_with(open("tree/f", O_RDONLY | O_CLOEXEC), EACCES);
    assert_removed("tree");
}

TEST(a_tree_deeper_than_any_path_is_removed_with_few_descriptors)
{
    struct rlimit limit;

    for (int depth = 0; depth < 3000; depth++)
        ck_assert(mkdir("d", 0700) == 0 && chdir("d") == 0);
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 64;
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_removed("d");
}

TEST(names_that_removal_uses_itself_do_not_stop_it)
{
    shell("mkdir -p tree/removing-1/a/b tree/removing-3/a tree/removing-4 tree/x/y/z; touch tree/removing-2");
    assert_removed("tree");
}
