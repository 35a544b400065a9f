/* Stream sockets that never block past a deadline. */
#include "net/stream.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"

enum { IDLE_BEFORE_PROBE_S = 60, MAX_UNSENT_BYTES = 128 * 1024 };

int socket_family_of(const struct address *address)
{
    return address_is_ipv4(address) ? AF_INET : AF_INET6;
}

socklen_t socket_address_of(const struct address *address, uint16_t port, bool as_ipv6, union socket_address *out)
{
    if (address_is_ipv4(address) && !as_ipv6) {
        out->four = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
        memcpy(&out->four.sin_addr, address->bytes + IPV4_OFFSET, sizeof out->four.sin_addr);
        return sizeof out->four;
    }
    out->six = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(port) };
    memcpy(&out->six.sin6_addr, address, sizeof *address);
    return sizeof out->six;
}

static struct address address_in(const union socket_address *from)
{
    struct address address = address_from_ipv4(&from->four.sin_addr);

    if (from->any.sa_family == AF_INET6)
        memcpy(&address, &from->six.sin6_addr, sizeof address);
    return address;
}

bool socket_address_equal(const union socket_address *a, const union socket_address *b)
{
    struct address first = address_in(a);
    struct address second = address_in(b);
    return a->four.sin_port == b->four.sin_port && address_equal(&first, &second);
}

/* Each end has gathered its small writes already. The probes find a peer that has gone without a word. */
static void tune(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ IDLE_BEFORE_PROBE_S }, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
}

int stream_new(const struct address *address)
{
    return socket(socket_family_of(address), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int stream_start(int fd, const struct address *address, uint16_t port)
{
    AUTO_CLOSE int stream = fd;
    union socket_address to;

    if (stream < 0)
        return -1;
    tune(stream);
    socklen_t length = socket_address_of(address, port, false, &to);
    return connect(stream, &to.any, length) < 0 && errno != EINPROGRESS ? -1 : fd_take(&stream);
}

int stream_await_connection(int fd, int64_t deadline_ms)
{
    AUTO_CLOSE int stream = fd;
    int error = 0;

    if (stream < 0 || !stream_wait(stream, POLLOUT, deadline_ms) ||
        getsockopt(stream, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error }) < 0)
        return -1;
    errno = error;
    return error ? -1 : fd_take(&stream);
}

int stream_listen(int fd, const struct address *address, uint16_t port)
{
    AUTO_CLOSE int listener = fd;
    union socket_address at;

    if (listener < 0)
        return -1;
    tune(listener);
    /* On loopback, pacing only costs time, and bytes that queue leave the processor's cache. */
    setsockopt(listener, IPPROTO_TCP, TCP_CONGESTION, "reno", sizeof "reno" - 1);
    setsockopt(listener, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){ MAX_UNSENT_BYTES }, sizeof(int));
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ port != 0 }, sizeof(int));
    socklen_t length = socket_address_of(address, port, false, &at);
    return bind(listener, &at.any, length) < 0 || listen(listener, SOMAXCONN) < 0 ? -1 : fd_take(&listener);
}

bool stream_wait(int fd, short events, int64_t deadline_ms)
{
    int ready;

    do
        ready = poll(&(struct pollfd){ fd, events, 0 }, 1, clock_wait_ms(deadline_ms));
    while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static ssize_t receive(int fd, void *out, size_t length, int flags, int64_t deadline_ms)
{
    ssize_t count;

    while ((count = recv(fd, out, length, flags | MSG_DONTWAIT)) < 0 && errno == EAGAIN)
        if (!stream_wait(fd, POLLIN, deadline_ms))
            return -1;
    if (count == 0)
        errno = ECONNRESET;
    return count > 0 ? count : -1;
}

bool stream_read(int fd, void *out, size_t length, int64_t deadline_ms)
{
    for (char *at = out; length > 0;) {
        ssize_t count = receive(fd, at, length, 0, deadline_ms);
        if (count < 0)
            return false;
        at += count;
        length -= (size_t)count;
    }
    return true;
}

bool stream_write(int fd, const void *bytes, size_t length, int64_t deadline_ms)
{
    for (const char *at = bytes; length > 0;) {
        ssize_t count = send(fd, at, length, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count < 0 && (errno != EAGAIN || !stream_wait(fd, POLLOUT, deadline_ms)))
            return false;
        at += count > 0 ? count : 0;
        length -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool ends_head(const char *bytes, size_t length)
{
    return length >= 2 && bytes[length - 1] == '\n' &&
           (bytes[length - 2] == '\n' || (length >= 3 && bytes[length - 2] == '\r' && bytes[length - 3] == '\n'));
}

bool stream_read_head(int fd, struct text *out, size_t limit, int64_t deadline_ms)
{
    char piece[2048];

    while (!ends_head(out->bytes, out->length)) {
        size_t start = out->length;
        errno = EMSGSIZE;
        ssize_t count = start < limit ? receive(fd, piece, sizeof piece, MSG_PEEK, deadline_ms) : -1;
        if (count < 0)
            return false;
        text_append(out, piece, (size_t)count);
        errno = ENOMEM;
        if (out->failed)
            return false;
        size_t end = start + 1;
        while (end < out->length && !ends_head(out->bytes, end))
            end++;
        out->bytes[out->length = end] = '\0';
        if (!stream_read(fd, piece, end - start, deadline_ms))
            return false;
    }
    return true;
}

void stream_plan_reset(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 }, sizeof(struct linger));
}
