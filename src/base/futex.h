/* Waiting on a word of memory that two processes share. */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline void futex_set(atomic_int *word, int value)
{
    atomic_store(word, value);
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Returns whether the word has changed from `value`. It gives up after a second. */
static inline bool futex_await_change(atomic_int *word, int value)
{
    if (atomic_load(word) == value)
        syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){ .tv_sec = 1 }, NULL, 0);
    return atomic_load(word) != value;
}
