/* forking_host OPTION... -- COMMAND...: starts it, forks a worker that executes nothing, and waits to be killed. */
#include "expect.h"

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    spawn(policy, (const char *const *)argv, PIPES);
    pid_t worker = fork();
    EXPECT(worker >= 0);
    if (worker)
        dprintf(STDOUT_FILENO, "%d\n", worker);
    for (;;)
        pause();
}
