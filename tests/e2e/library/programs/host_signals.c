/* The host blocks every signal and ignores SIGPIPE. That stays so, and the command prints its own signal state. */
#include <signal.h>

#include "expect.h"

static void read_state(char *out, size_t size)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    size_t used = 0;

    EXPECT(status);
    while (fgets(line, sizeof line, status))
        if (strstr(line, "SigBlk") || strstr(line, "SigIgn") || strstr(line, "SigCgt") || strstr(line, "Threads"))
            used += (size_t)snprintf(out + used, size - used, "%s", line);
    fclose(status);
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);
    char before[256] = "";
    char after[256] = "";
    sigset_t all;

    (void)argc;
    sigfillset(&all);
    sigdelset(&all, SIGUSR2);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGPIPE, SIG_IGN);
    read_state(before, sizeof before);
    cordon_process *process = spawn(policy, (const char *const[]){ "cat", "/proc/self/status", NULL }, NULL);
    read_state(after, sizeof after);
    EXPECT(*before && strcmp(before, after) == 0);
    cordon_policy_free(policy);
    return finish(process);
}
