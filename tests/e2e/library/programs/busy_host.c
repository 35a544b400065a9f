/*
 * busy_host OPTION... -- ignore|reap: threads share one policy while others hold the allocator's and stdio's locks,
 * signals interrupt every call, and SIGCHLD is ignored or has a handler that reaps every child.
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "expect.h"

enum { WORKERS = 8, ROUNDS = 4, NOISEMAKERS = 3, SIGNAL_PAUSE_US = 500 };

static atomic_bool is_done, handler_ran_elsewhere;
static atomic_int runs;
static pthread_t workers[WORKERS];
static pthread_barrier_t all_done;
static pid_t host;

static void on_signal(int number)
{
    int saved = errno;

    handler_ran_elsewhere |= getpid() != host;
    while (number == SIGCHLD && waitpid(-1, NULL, WNOHANG) > 0) {
    }
    errno = saved;
}

static void *make_noise(void *unused)
{
    while (!is_done) {
        FILE *file = fopen("/dev/null", "w");
        EXPECT(file && fprintf(file, "%9999s", "") > 0 && fclose(file) == 0);
        sched_yield();
    }
    return unused;
}

static void *interrupt_workers(void *unused)
{
    while (runs < WORKERS * ROUNDS) {
        for (int i = 0; i < WORKERS; i++)
            pthread_kill(workers[i], SIGUSR1);
        usleep(SIGNAL_PAUSE_US);
    }
    pthread_barrier_wait(&all_done);
    return unused;
}

static void count_bytes(void *total, int stream, const char *bytes, size_t length)
{
    (void)bytes;
    *(size_t *)total += stream == 1 ? length : 0;
}

static void *work(void *policy)
{
    for (int round = 0; round < ROUNDS; round++, runs++) {
        cordon_process *process = spawn(policy, SHELL("head -c 100000 /dev/zero; echo >$O/file; exit 9"), PIPES);
        size_t total = 0;
        EXPECT(cordon_policy_check(policy, CORDON_WRITE, "file", NULL, NULL) == 1);
        EXPECT(cordon_process_wait(process, count_bytes, &total, NULL) == 9);
        EXPECT(total == 100000 && cordon_process_denial_count(process) == 1);
        cordon_process_free(process);
    }
    pthread_barrier_wait(&all_done);
    return NULL;
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);
    struct sigaction on_child = { .sa_handler = *argv && strcmp(*argv, "reap") == 0 ? on_signal : SIG_IGN };
    struct sigaction found;
    pthread_t others[NOISEMAKERS + 1];

    (void)argc;
    host = getpid();
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
    sigaction(SIGCHLD, &on_child, NULL);
    pthread_barrier_init(&all_done, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        EXPECT(pthread_create(&workers[i], NULL, work, policy) == 0);
    for (int i = 0; i <= NOISEMAKERS; i++)
        EXPECT(pthread_create(&others[i], NULL, i ? make_noise : interrupt_workers, NULL) == 0);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    is_done = 1;
    for (int i = 0; i <= NOISEMAKERS; i++)
        pthread_join(others[i], NULL);

    EXPECT(!handler_ran_elsewhere);
    EXPECT(sigaction(SIGCHLD, NULL, &found) == 0 && found.sa_handler == on_child.sa_handler);
    printf("%d runs\n", runs);
    cordon_policy_free(policy);
    return 0;
}
