/* Real files for tests. */
#include "support/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char run_directory[PATH_MAX];
static const char *test_directory;

/* Not in /tmp, which policies treat specially, nor in the build tree, which may be inside a repository. */
int scratch_create(void)
{
    char name[] = "/var/tmp/cordon-unit-XXXXXX";
    return mkdtemp(name) && realpath(name, run_directory) ? 0 : -1;
}

void scratch_enter(void)
{
    const char *inherited_path = getenv("PATH");
    const char *path = formatted("%s", inherited_path ? inherited_path : "/usr/bin:/bin");

    test_directory = mkdtemp(formatted("%s/XXXXXX", run_directory));
    ck_assert_ptr_nonnull(test_directory);
    ck_assert_int_eq(chdir(test_directory), 0);
    umask(022);

    /* The caller's variables would move secrets, temporary directories and git's configuration. */
    clearenv();
    setenv("PATH", path, 1);
    setenv("HOME", scratch_path("home"), 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_AUTHOR_NAME", "Test", 1);
    setenv("GIT_COMMITTER_NAME", "Test", 1);
    setenv("EMAIL", "test@example.invalid", 1);
}

int scratch_remove(void)
{
    static const char script[] = "chmod -R u+rwx \"$0\"; rm -rf \"$0\"";
    return run_program((const char *[]){ "sh", "-c", script, run_directory, NULL }).status == 0 ? 0 : -1;
}

const char *scratch_path(const char *relative)
{
    return formatted("%s%s%s", test_directory, *relative ? "/" : "", relative);
}

void write_file(const char *path, const char *content)
{
    FILE *file = fopen(path, "we");

    ck_assert_ptr_nonnull(file);
    fputs(content, file);
    ck_assert_int_eq(fclose(file), 0);
}

static const char *content_of(int fd, size_t *length)
{
    *length = (size_t)lseek(fd, 0, SEEK_END);
    char *bytes = arena_alloc(&test_arena, *length + 1);

    if (pread(fd, bytes, *length, 0) != (ssize_t)*length)
        abort();
    return bytes;
}

struct output run_program(const char *const *argv)
{
    struct output output = { .status = -1 };
    int fd = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) == 0 &&
        waitpid(child, &status, 0) == child && WIFEXITED(status))
        output.status = WEXITSTATUS(status);
    posix_spawn_file_actions_destroy(&actions);
    output.bytes = content_of(fd, &output.length);
    close(fd);
    return output;
}

void shell(const char *script)
{
    struct output output = run_program((const char *[]){ "sh", "-ec", formatted("exec 2>&1; %s", script), NULL });
    ck_assert_msg(output.status == 0, "`%.500s` gave %d: %.1000s", script, output.status, output.bytes);
}

void obey_file_modes(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

    ck_assert_int_eq(syscall(SYS_capget, &header, sets), 0);
    sets[0].effective &= ~(1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
    ck_assert_int_eq(syscall(SYS_capset, &header, sets), 0);
}
