/* Copies between two connections. */
#include "net/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/stream.h"

enum { BUFFER_BYTES = 16 * 1024, PIPE_BYTES = 256 * 1024, RESET_PATIENCE_MS = 2000, PAUSE_US = 2000 };

/* Through a pipe, bulk moves with no copy. All of a user's pipes share one allowance, so there are few. */
static struct bypass {
    bool is_made, is_taken;
    int ends[2];
} bypasses[8];
static pthread_mutex_t bypasses_lock = PTHREAD_MUTEX_INITIALIZER;

struct flow {
    int from, to;
    struct relay_terms *terms;
    struct relay_gauge *gauge;
    bool is_bulk, is_done, is_broken;
    size_t held, offset;
    struct bypass *bypass; /* If set, that has what is held. */
    char *buffer;
};

static struct bypass *take_bypass(void)
{
    struct bypass *bypass = bypasses;

    pthread_mutex_lock(&bypasses_lock);
    while (bypass < bypasses + COUNT_OF(bypasses) && bypass->is_taken)
        bypass++;
    bool is_free = bypass < bypasses + COUNT_OF(bypasses);
    if (is_free && !bypass->is_made && (bypass->is_made = pipe2(bypass->ends, O_NONBLOCK | O_CLOEXEC) == 0))
        fcntl(bypass->ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    bypass = is_free && bypass->is_made ? bypass : NULL;
    if (bypass)
        bypass->is_taken = true;
    pthread_mutex_unlock(&bypasses_lock);
    return bypass;
}

/* One that still holds bytes must not serve another connection. */
static void give_bypass_back(struct flow *flow)
{
    struct bypass *bypass = flow->bypass;

    if (!bypass)
        return;
    pthread_mutex_lock(&bypasses_lock);
    if (flow->held) {
        close(bypass->ends[0]);
        close(bypass->ends[1]);
        bypass->is_made = false;
    }
    bypass->is_taken = false;
    pthread_mutex_unlock(&bypasses_lock);
    flow->bypass = NULL;
}

static void stop(struct flow *flow, bool is_broken)
{
    give_bypass_back(flow);
    flow->held = 0;
    flow->is_done = true;
    flow->is_broken |= is_broken;
}

static void fill(struct flow *flow)
{
    uint64_t limit = flow->terms->limit;

    flow->bypass = flow->is_bulk && limit ? take_bypass() : NULL;
    size_t room = flow->bypass ? PIPE_BYTES : BUFFER_BYTES;
    size_t wanted = limit && limit < room ? (size_t)limit : room;
    ssize_t count = flow->bypass ? splice(flow->from, NULL, flow->bypass->ends[1], NULL, wanted, SPLICE_F_NONBLOCK)
                                 : recv(flow->from, flow->buffer, wanted, MSG_DONTWAIT);
    int error = count < 0 ? errno : 0;
    /* splice() also stops at urgent data, so only recv() is believed about the end. */
    bool has_ended = count == 0 && !flow->bypass;

    flow->is_bulk = count >= BUFFER_BYTES;
    flow->offset = 0;
    flow->held = count > 0 && limit ? (size_t)count : 0;
    flow->terms->limit -= flow->held;
    if (!flow->held)
        give_bypass_back(flow);
    if (has_ended || (error && error != EAGAIN))
        stop(flow, error);
}

static void flush(struct flow *flow)
{
    ssize_t count = flow->bypass ? splice(flow->bypass->ends[0], NULL, flow->to, NULL, flow->held, SPLICE_F_NONBLOCK)
                                 : send(flow->to, flow->buffer + flow->offset, flow->held, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (count < 0 && errno != EAGAIN)
        stop(flow, true);
    if (count < 0)
        return;
    flow->offset += (size_t)count;
    flow->held -= (size_t)count;
    flow->gauge->sent += (size_t)count;
    if (!flow->held)
        give_bypass_back(flow);
}

/* A failed write may have used up the other flow's error, so that its end only looks orderly. */
static void advance(struct flow *flow, const struct flow *other)
{
    flow->gauge->is_holding = true;
    if (!flow->held)
        fill(flow);
    if (flow->held)
        flush(flow);
    flow->gauge->is_holding = flow->held > 0;
    if (flow->is_done && !flow->is_broken && !other->is_broken)
        shutdown(flow->to, SHUT_WR);
}

static short wanted_events(const struct flow *reading, const struct flow *writing)
{
    return (short)((!reading->is_done && !reading->held ? POLLIN : 0) | (writing->held ? POLLOUT : 0));
}

/* What came before the reset is delivered before it. */
static void pass_on_reset(int fd)
{
    int64_t deadline_ms = clock_now_ms() + RESET_PATIENCE_MS;
    int unsent;

    while (ioctl(fd, SIOCOUTQNSD, &unsent) == 0 && unsent > 0 && poll(&(struct pollfd){ fd, 0, 0 }, 1, 0) == 0 &&
           clock_now_ms() < deadline_ms)
        usleep(PAUSE_US);
    stream_plan_reset(fd);
}

/* With one direction broken, the other goes on only if it comes from the failed end, which may have said why. */
static bool is_over(const struct flow flows[2], const struct pollfd events[2])
{
    for (int i = 0; i < 2; i++)
        if (flows[i].is_done && (flows[!i].is_done || (flows[i].is_broken && events[i].revents & (POLLERR | POLLHUP))))
            return true;
    return false;
}

void relay_run(int inside, int outside, struct relay_terms terms, struct relay_gauge *gauge)
{
    char buffers[2][BUFFER_BYTES];
    struct relay_gauge unwatched = { 0 };
    struct relay_terms unlimited = { .limit = RELAY_UNLIMITED };
    struct flow flows[2] = { { inside, outside, &terms, gauge, .buffer = buffers[0] },
                             { outside, inside, &unlimited, &unwatched, .buffer = buffers[1] } };
    struct pollfd events[2] = { { 0 } };

    while (!is_over(flows, events)) {
        for (int i = 0; i < 2; i++) {
            short wanted = wanted_events(&flows[i], &flows[!i]);
            /* Its hang-up would be reported without end. */
            bool rests = !wanted && (events[i].fd < 0 || events[i].revents & (POLLHUP | POLLERR));
            events[i] = (struct pollfd){ rests ? -1 : flows[i].from, wanted, 0 };
        }
        /* A peer that is blocked in writing would never read its way to the reset. */
        int ready = poll(events, COUNT_OF(events), flows[0].is_broken || flows[1].is_broken ? RESET_PATIENCE_MS : -1);
        if (ready == 0 || (ready < 0 && errno != EINTR))
            break;
        if (terms.take_answer && events[1].revents & POLLIN) {
            if (!terms.take_answer(&terms, inside, outside))
                break;
            continue;
        }
        for (int i = 0; i < 2; i++) {
            if (flows[i].is_done)
                flows[i].is_broken |= (events[i].revents & POLLERR) != 0;
            else if (flows[i].held ? events[!i].revents & ~POLLIN : events[i].revents & ~POLLOUT)
                advance(&flows[i], &flows[!i]);
        }
    }
    bool is_broken = flows[0].is_broken || flows[1].is_broken || !flows[0].is_done || !flows[1].is_done;
    for (int i = 0; i < 2; i++) {
        stop(&flows[i], false);
        if (is_broken)
            pass_on_reset(flows[i].to);
    }
    gauge->is_holding = false;
}
