/* The ways to come to a command's end: polling, waiting twice, dropping its output, and freeing it early. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>

#include "expect.h"

static void *spawn_reader(void *policy)
{
    cordon_process *process = spawn(policy, SHELL("echo ready; read -r line; exit 3"), PIPES);
    expect_text(cordon_process_take_pipe(process, 1), "ready\n");
    return process;
}

/* It is started by a thread that is gone by then. */
static void poll_for_end(cordon_policy *policy)
{
    pthread_t thread;
    void *process;

    EXPECT(pthread_create(&thread, NULL, spawn_reader, policy) == 0 && pthread_join(thread, &process) == 0);
    EXPECT(finish(spawn(policy, SHELL("true"), PIPES)) == 0);
    struct pollfd end = { cordon_process_fd(process), POLLIN, 0 };
    EXPECT(poll(&end, 1, 0) == 0);
    close(cordon_process_take_pipe(process, 0));
    EXPECT(poll(&end, 1, -1) == 1 && end.revents & POLLIN);
    EXPECT(cordon_process_wait(process, NULL, NULL, NULL) == 3);
    EXPECT(finish(process) == 3);
}

static void free_while_running(const cordon_policy *policy)
{
    cordon_process *process = spawn(policy, SHELL("setsid sleep 600 & echo ready; wait"), PIPES);
    int output = cordon_process_take_pipe(process, 1);

    expect_text(output, "ready\n");
    cordon_process_free(process);
    expect_text(output, "");
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    poll_for_end(policy);
    EXPECT(finish(spawn(policy, SHELL("cat; seq 200000; seq 200000 >&2"), PIPES)) == 0);
    free_while_running(policy);
    EXPECT(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    cordon_policy_free(policy);
    return 0;
}
