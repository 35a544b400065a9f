/* Threads with small stacks. */
#include "base/thread.h"

enum { THREAD_STACK_BYTES = 512 * 1024 };

int thread_spawn(void *(*run)(void *argument), void *argument, pthread_t *out)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int error = pthread_attr_init(&attributes);

    if (error)
        return error;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, out ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
    error = pthread_create(out ? out : &thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}
