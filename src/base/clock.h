/* Time that never jumps. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <time.h>

static inline int64_t clock_read_ms(clockid_t clock)
{
    struct timespec now = { 0 };

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline int64_t clock_now_ms(void)
{
    return clock_read_ms(CLOCK_MONOTONIC);
}

/* It runs on while the machine sleeps, as it must for anything that expires. */
static inline int64_t clock_since_boot_ms(void)
{
    return clock_read_ms(CLOCK_BOOTTIME);
}

/* For poll(). A deadline of 0 is none. */
static inline int clock_wait_ms(int64_t deadline_ms)
{
    if (!deadline_ms)
        return -1;
    int64_t left = deadline_ms - clock_now_ms();
    return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}
