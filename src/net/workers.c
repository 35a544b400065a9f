/* A thread for each piece of work. */
#include "net/workers.h"

#include <stdlib.h>
#include <time.h>

#include "base/thread.h"

enum { MAX_IDLE = 32, IDLE_S = 10 };

struct worker {
    void (*work)(void *argument); /* NULL while it is idle. */
    void *argument;
    pthread_cond_t called;
    struct worker *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *idle;
static int idle_count;

static void leave_idle(const struct worker *worker)
{
    struct worker **link = &idle;

    while (*link != worker)
        link = &(*link)->next;
    *link = worker->next;
    idle_count--;
}

static bool await_work(struct worker *worker)
{
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += IDLE_S;
    pthread_mutex_lock(&lock);
    worker->work = NULL;
    worker->next = idle;
    idle = worker;
    bool stays = ++idle_count <= MAX_IDLE;
    while (stays && !worker->work)
        stays = pthread_cond_timedwait(&worker->called, &lock, &until) == 0;
    if (!worker->work)
        leave_idle(worker);
    pthread_mutex_unlock(&lock);
    return worker->work;
}

static void *worker_main(void *argument)
{
    struct worker *worker = argument;

    do
        worker->work(worker->argument);
    while (await_work(worker));
    pthread_cond_destroy(&worker->called);
    free(worker);
    return NULL;
}

bool workers_run(void (*work)(void *argument), void *argument)
{
    pthread_mutex_lock(&lock);
    struct worker *worker = idle;
    if (worker) {
        leave_idle(worker);
        worker->work = work;
        worker->argument = argument;
        pthread_cond_signal(&worker->called);
    }
    pthread_mutex_unlock(&lock);
    if (worker)
        return true;

    if (!(worker = malloc(sizeof *worker)))
        return false;
    *worker = (struct worker){ work, argument, PTHREAD_COND_INITIALIZER, NULL };
    if (thread_spawn(worker_main, worker, NULL) == 0)
        return true;
    free(worker);
    return false;
}
