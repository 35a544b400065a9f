/* A caller talks to a command through pipes that it has taken, and through descriptors of its own. */
#include <fcntl.h>

#include "expect.h"

static void converse(const cordon_policy *policy)
{
    cordon_process *process = spawn(policy, SHELL("while read -r w; do echo out $w; echo err $w >&2; done"), PIPES);
    int pipes[3];

    for (int stream = 0; stream < 3; stream++) {
        pipes[stream] = cordon_process_take_pipe(process, stream);
        EXPECT(fcntl(pipes[stream], F_GETFD) == FD_CLOEXEC);
        EXPECT(cordon_process_take_pipe(process, stream) == -1);
    }
    EXPECT(cordon_process_take_pipe(process, -1) == -1 && cordon_process_take_pipe(process, 3) == -1);
    EXPECT(write(pipes[0], "one\n", 4) == 4);
    expect_text(pipes[1], "out one\n");
    expect_text(pipes[2], "err one\n");
    EXPECT(write(pipes[0], "two\n", 4) == 4 && close(pipes[0]) == 0);
    EXPECT(finish(process) == 0);
    expect_text(pipes[1], "out two\n");
    expect_text(pipes[1], "");
}

static void share_one_descriptor(const cordon_policy *policy)
{
    int ends[2];

    EXPECT(pipe(ends) == 0);
    cordon_process *process =
        spawn(policy, SHELL("cat; echo out; echo err >&2"), STREAMS(CORDON_DEV_NULL, ends[1], ends[1]));
    EXPECT(cordon_process_take_pipe(process, 1) == -1);
    EXPECT(finish(process) == 0 && close(ends[1]) == 0);
    expect_text(ends[0], "out\nerr\n");
    expect_text(ends[0], "");
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    converse(policy);
    share_one_descriptor(policy);
    EXPECT(finish(spawn(policy, SHELL("echo to stdout; echo to stderr >&2"), STREAMS(0, 2, 1))) == 0);
    cordon_policy_free(policy);
    return 0;
}
