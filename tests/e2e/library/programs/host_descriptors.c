/* No descriptor passes to the command or stays in the host, even if the host has closed its standard streams. */
#include <fcntl.h>

#include "expect.h"

enum { MAX_DESCRIPTOR = 256 };

static const char only_streams_are_open[] = "for fd in $(seq 3 255); do test ! -e /proc/self/fd/$fd || exit; done";

static int count_open(int flags)
{
    int count = 0;

    for (int fd = 0; fd < MAX_DESCRIPTOR; fd++)
        count += fcntl(fd, F_GETFD) == flags;
    return count;
}

static void run_without_standard_streams(const cordon_policy *policy)
{
    int saved = dup(STDERR_FILENO);

    for (int fd = 0; fd < 3; fd++)
        close(fd);
    int own = finish(spawn(policy, SHELL("cat && echo lost && echo lost >&2 && exit 4"), NULL));
    int piped = finish(spawn(policy, SHELL("cat && echo dropped && echo dropped >&2 && exit 5"), PIPES));
    dup2(saved, STDERR_FILENO);
    EXPECT(own == 4 && piped == 5);
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    for (int fd = 3; fd < 9; fd++)
        EXPECT(dup(STDOUT_FILENO) == fd);
    EXPECT(dup2(STDOUT_FILENO, MAX_DESCRIPTOR - 1) >= 0);
    int inheritable = count_open(0);

    cordon_process *other = spawn(policy, SHELL("cat"), PIPES);
    EXPECT(count_open(0) == inheritable);
    EXPECT(finish(spawn(policy, SHELL(only_streams_are_open), PIPES)) == 0);
    EXPECT(finish(other) == 0);
    EXPECT(finish(spawn(policy, (const char *const[]){ "no-such-program", NULL }, PIPES)) == 127);
    EXPECT(count_open(0) == inheritable && count_open(FD_CLOEXEC) == 0);

    run_without_standard_streams(policy);
    cordon_policy_free(policy);
    return 0;
}
