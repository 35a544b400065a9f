/* File descriptors. */
#include "base/fd.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"

TEST(closing_leaves_minus_one_and_keeps_errno)
{
    int fd = open(".", O_RDONLY | O_CLOEXEC);
    int stale = fd;

    fd_close(&fd);
    ck_assert_int_eq(fd, -1);
    errno = EDOM;
    fd_close(&stale); /* This close() fails. */
    assert_fails_with(stale, EDOM);
}

TEST(a_taken_descriptor_outlives_its_scope)
{
    int taken;
    {
        AUTO_CLOSE int fd = open(".", O_RDONLY | O_CLOEXEC);
        taken = fd_take(&fd);
    }
    ck_assert_int_eq(close(taken), 0);
}

struct drain {
    int fd;
    size_t total;
};

static void *count_bytes(void *argument)
{
    struct drain *drain = argument;
    char buffer[512];

    for (ssize_t length; (length = read(drain->fd, buffer, sizeof buffer)) > 0;)
        drain->total += (size_t)length;
    return NULL;
}

TEST(writing_waits_for_a_full_nonblocking_pipe)
{
    enum { BYTES = 2 << 20 };
    pthread_t reader;
    int ends[2];

    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    ck_assert_int_eq(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    struct drain drain = { ends[0], 0 };
    ck_assert_int_eq(pthread_create(&reader, NULL, count_bytes, &drain), 0);
    ck_assert_int_eq(fd_write_all(ends[1], repeated("x", BYTES), BYTES), 0);
    close(ends[1]);
    pthread_join(reader, NULL);
    ck_assert_uint_eq(drain.total, BYTES);
}

TEST(a_failed_write_gives_its_reason)
{
    assert_fails_with(fd_write_all(open("/dev/full", O_WRONLY | O_CLOEXEC), "x", 1), ENOSPC);
}

TEST(an_exact_open_refuses_a_symlink_on_the_way)
{
    shell("mkdir d; touch d/f; ln -s d l");
    ck_assert_int_ge(fd_open_exact(AT_FDCWD, "d/f"), 0);
    ck_assert_int_eq(fd_open_exact(AT_FDCWD, "l/f"), -1);
}

TEST(an_exact_open_gives_a_final_symlink_itself)
{
    struct stat status;

    shell("touch f; ln -s f l");
    int fd = fd_open_exact(AT_FDCWD, scratch_path("l"));
    ck_assert_int_eq(fstat(fd, &status), 0);
    ck_assert(S_ISLNK(status.st_mode));
    ck_assert_int_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
}

TEST(a_small_read_is_cut_to_its_buffer_and_always_terminated)
{
    char buffer[4];

    write_file("f", "abcdef");
    ck_assert_int_eq(fd_read_small(AT_FDCWD, "f", buffer, sizeof buffer), 3);
    ck_assert_str_eq(buffer, "abc");
    assert_fails_with(fd_read_small(AT_FDCWD, "none", buffer, sizeof buffer), ENOENT);
    ck_assert_str_eq(buffer, "");
}

TEST(a_fifo_blocks_neither_way_of_reading)
{
    char buffer[4];
    char *bytes;

    shell("mkfifo p");
    ck_assert_int_eq(fd_read_small(AT_FDCWD, "p", buffer, sizeof buffer), 0);
    assert_fails_with(fd_load(&test_arena, AT_FDCWD, "p", 100, &bytes), EINVAL);
}

TEST(loading_takes_a_file_up_to_the_limit)
{
    char *bytes = NULL;

    write_file("f", "abcdef");
    assert_fails_with(fd_load(&test_arena, AT_FDCWD, "f", 5, &bytes), EFBIG);
    ck_assert_ptr_null(bytes);
    ck_assert_int_eq(fd_load(&test_arena, AT_FDCWD, "f", 6, &bytes), 6);
    ck_assert_str_eq(bytes, "abcdef");
}

TEST(loading_refuses_a_link_to_a_device)
{
    char *bytes;

    shell("ln -s /dev/zero l");
    assert_fails_with(fd_load(&test_arena, AT_FDCWD, "l", 100, &bytes), EINVAL);
}

TEST(numbered_names_hold_any_number)
{
    char buffer[FD_NAME_BYTES];

    ck_assert_str_eq(fd_numbered_name(buffer, "/proc/", 0, "/cwd"), "/proc/0/cwd");
    ck_assert_str_eq(fd_numbered_name(buffer, "", UINT_MAX, ""), "4294967295");
}
