/* Threads with small stacks. */
#pragma once

#include <pthread.h>

/* Returns 0 or an errno. With `out` the thread is to be joined. */
int thread_spawn(void *(*run)(void *argument), void *argument, pthread_t *out);
