/* A command is aborted from another thread during the wait, before it has started, and after its end. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "expect.h"

static sem_t has_started;

static void on_output(void *context, int stream, const char *bytes, size_t length)
{
    (void)context, (void)stream, (void)bytes, (void)length;
    sem_post(&has_started);
}

static void *abort_once_started(void *process)
{
    sem_wait(&has_started);
    cordon_process_abort(process);
    cordon_process_abort(process);
    return NULL;
}

static int abort_during_wait(const cordon_policy *policy, const char *script)
{
    cordon_process *process = spawn(policy, SHELL(script), PIPES);
    pthread_t thread;

    EXPECT(pthread_create(&thread, NULL, abort_once_started, process) == 0);
    int status = cordon_process_wait(process, on_output, NULL, NULL);
    pthread_join(thread, NULL);
    EXPECT(strstr(cordon_process_report(process), "\"aborted\":true") && !cordon_process_timed_out(process));
    cordon_process_abort(process);
    EXPECT(finish(process) == status);
    return status;
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    sem_init(&has_started, 0, 0);
    EXPECT(abort_during_wait(policy, "setsid sleep 600 & echo; wait") == 128 + SIGTERM);
    EXPECT(abort_during_wait(policy, "trap '' TERM; echo; sleep 600") == 128 + SIGKILL);

    cordon_process *process = spawn(policy, SHELL("sleep 600"), PIPES);
    cordon_process_abort(process);
    EXPECT(finish(process) > 128);
    cordon_policy_free(policy);
    return 0;
}
