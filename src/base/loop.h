/* One thread's wait for descriptors and deadlines. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Its owner may change `events` and `deadline_ms` at any time, and remove any watcher from within a callback. */
struct watcher {
    int fd; /* -1 for none. */
    short events;
    const bool *is_held; /* While this is true, the descriptor is not looked at. May be NULL. */
    int64_t deadline_ms; /* 0 for none. When it passes, it is cleared and `ready` gets no events. */
    void (*ready)(void *context, short events);
    void *context;

    struct loop *loop; /* NULL while it is in none. */
    size_t slot;
};

struct loop {
    struct watcher **watchers;
    struct pollfd *polled;
    size_t count, capacity, living;
};

int loop_add(struct loop *loop, struct watcher *watcher); /* Fails only when memory runs out. */
void loop_remove(struct watcher *watcher);
/* Waits until something is ready, and makes the callbacks. Returns -1 with errno. */
int loop_turn(struct loop *loop);
void loop_free(struct loop *loop);
