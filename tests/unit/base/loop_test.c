/* The loop, and the outbox that waits in it. */
#include "base/loop.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/outbox.h"
#include "support/test.h"

struct counter {
    struct watcher watcher;
    int calls;
    short events;
    struct watcher *victim;
};

static void count(void *context, short events)
{
    struct counter *counter = context;

    counter->calls++;
    counter->events = events;
    if (counter->victim)
        loop_remove(counter->victim);
}

static void watch_readable_pipe(struct loop *loop, struct counter *counter)
{
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], "x", 1), 1);
    *counter = (struct counter){ .watcher = { ends[0], POLLIN, .ready = count, .context = counter } };
    ck_assert_int_eq(loop_add(loop, &counter->watcher), 0);
}

TEST(a_watcher_that_an_earlier_callback_removes_is_not_called)
{
    struct counter counters[40];
    struct loop loop = { 0 };

    for (size_t i = 0; i < COUNT_OF(counters); i++)
        watch_readable_pipe(&loop, &counters[i]);
    counters[0].victim = &counters[1].watcher;
    counters[2].victim = &counters[2].watcher;
    ck_assert_int_eq(loop_turn(&loop), 0);
    ck_assert_int_eq(loop_turn(&loop), 0);
    ck_assert_int_eq(counters[1].calls, 0);
    ck_assert_int_eq(counters[2].calls, 1);
    ck_assert_int_eq(counters[39].calls, 2);
    ck_assert_uint_eq(loop.living, 38);
    loop_free(&loop);
}

TEST(a_held_watcher_still_has_its_deadline_once)
{
    struct counter counter;
    struct loop loop = { 0 };
    bool is_held = true;

    watch_readable_pipe(&loop, &counter);
    counter.watcher.is_held = &is_held;
    counter.watcher.deadline_ms = clock_now_ms();
    ck_assert_int_eq(loop_turn(&loop), 0);
    ck_assert(counter.calls == 1 && counter.events == 0 && counter.watcher.deadline_ms == 0);
    is_held = false;
    ck_assert_int_eq(loop_turn(&loop), 0);
    ck_assert(counter.calls == 2 && counter.events == POLLIN);
    loop_free(&loop);
}

TEST(an_outbox_delivers_everything_in_order_and_then_lets_its_memory_go)
{
    const char *whole = repeated("0123456", 400000);
    AUTO_TEXT struct text received = { 0 };
    struct outbox outbox = { 0 };
    char piece[50000];
    int ends[2];

    ck_assert_int_eq(pipe2(ends, O_NONBLOCK), 0);
    text_add(&outbox.text, whole);
    while (received.length < strlen(whole)) {
        ck_assert_int_eq(outbox_flush(&outbox, ends[1]), 0);
        ssize_t length = read(ends[0], piece, sizeof piece);
        ck_assert_int_gt(length, 0);
        text_append(&received, piece, (size_t)length);
    }
    ck_assert(text_equal(text_string(&received), whole));
    ck_assert_uint_eq(outbox.text.capacity, 0);

    signal(SIGPIPE, SIG_IGN);
    close(ends[0]);
    text_add(&outbox.text, "late");
    assert_fails_with(outbox_flush(&outbox, ends[1]), EPIPE);
    outbox_free(&outbox);
}
