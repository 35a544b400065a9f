/* The files that tie a git repository together. */
#include "config/repository.h"

#include "support/scratch.h"

static struct repository repository_in(const char *directory)
{
    struct repository repository;

    ck_assert(repository_at(&test_arena, scratch_path(directory), &repository));
    ck_assert_str_eq(repository.root, scratch_path(directory));
    return repository;
}

static bool may_track(const char *relative)
{
    return repository_may_track(&test_arena, scratch_path(relative));
}

TEST(a_git_directory_marks_only_its_own_parent)
{
    struct repository none;

    shell("mkdir -p r/.git r/sub");
    ck_assert_pstr_eq(repository_in("r").git_dir, scratch_path("r/.git"));
    ck_assert(!repository_in("r").is_gitfile);
    ck_assert(!repository_at(&test_arena, scratch_path("r/sub"), &none));
}

TEST(a_git_file_or_link_leads_to_the_canonical_directory)
{
    shell("mkdir file link store; printf 'gitdir: ../store\\r\\n' >file/.git; ln -s ../store link/.git");
    ck_assert(repository_in("file").is_gitfile);
    ck_assert_pstr_eq(repository_in("file").git_dir, scratch_path("store"));
    ck_assert_pstr_eq(repository_in("link").git_dir, scratch_path("store"));
}

static const char *const broken_entries[] = {
    "touch .git",
    "echo 'gitdir: ' >.git",
    "echo 'gitdir: gone' >.git",
    "echo 'gitdir: .git' >.git",
    "echo 'other: .' >.git",
    "printf 'gitdir: %9000s' . >.git",
    "mkfifo .git",
    "ln -s .git .git",
    "ln -s /dev/zero .git",
};

TEST_EACH(a_broken_git_entry_is_seen_and_leads_nowhere, broken_entries)
{
    shell(broken_entries[_i]);
    ck_assert_ptr_null(repository_in("").git_dir);
}

TEST(the_index_tells_tracked_paths_from_look_alikes)
{
    shell("git init -q; mkdir dir; touch .env.example dir/key dir/loose; git add .env.example dir/key");
    ck_assert(may_track(".env.example") && may_track("dir/key") && may_track("dir"));
    ck_assert(!may_track(".env") && !may_track("key") && !may_track("di") && !may_track("dir/loose"));
}

TEST_TIMES(later_index_formats_never_hide_a_tracked_path, 2)
{
    shell("git init -q; touch key-1 key-2; git add key-1; git add --intent-to-add key-2");
    shell(formatted("git update-index --index-version %d", 3 + _i));
    ck_assert(may_track("key-1") && may_track("key-2"));
}

TEST(a_split_index_never_hides_a_tracked_path)
{
    shell("git init -q; touch key; git add key; git update-index --split-index");
    ck_assert(may_track("key"));
}

TEST(nothing_is_tracked_without_an_index)
{
    shell("git init -q r; touch r/f f");
    ck_assert(!may_track("r/f") && !may_track("f"));
}
