/* SOCKS 5, for CONNECT alone. */
#include "net/socks.h"

#include <errno.h>
#include <string.h>

#include "net/stream.h"

enum { NO_LOGIN = 0, PASSWORD_LOGIN = 2, NO_METHOD = 0xff, LOGIN_VERSION = 1, CONNECT = 1 };
enum { TYPE_IPV4 = 1, TYPE_NAME = 3, TYPE_IPV6 = 4 };
enum { IPV4_BYTES = sizeof(struct address) - IPV4_OFFSET };

/* By the code of the reply. */
static const int errors[] = { 0,         EIO,        EACCES,      ENETUNREACH, EHOSTUNREACH, ECONNREFUSED,
                              ETIMEDOUT, EOPNOTSUPP, EAFNOSUPPORT };

/* A request and a reply have the same form. */
struct message {
    uint8_t version, code, reserved, type;
    uint8_t length;
    char host[UINT8_MAX];
    uint8_t port[2];
};

static bool read_message(int fd, struct message *out, int64_t deadline_ms)
{
    if (!stream_read(fd, out, offsetof(struct message, length), deadline_ms) || out->version != SOCKS_VERSION)
        return false;
    out->length = out->type == TYPE_IPV4 ? IPV4_BYTES : out->type == TYPE_IPV6 ? sizeof(struct address) : 0;
    return (out->type != TYPE_NAME || stream_read(fd, &out->length, 1, deadline_ms)) &&
           stream_read(fd, out->host, out->length, deadline_ms) &&
           stream_read(fd, out->port, sizeof out->port, deadline_ms);
}

static bool target_in(const struct message *message, struct target *out)
{
    char text[ADDRESS_TEXT_BYTES];

    *out = (struct target){ .address = address_from_ipv4(message->host),
                            .port = (uint16_t)(message->port[0] << 8 | message->port[1]) };
    if (message->type == TYPE_NAME)
        return target_parse_host(message->host, message->length, out);
    if (message->type == TYPE_IPV6)
        memcpy(&out->address, message->host, sizeof out->address);
    address_format(&out->address, text);
    return message->length && target_parse_host(text, strlen(text), out);
}

bool socks_read_request(int fd, struct target *out, int64_t deadline_ms)
{
    uint8_t greeting[2];
    uint8_t methods[UINT8_MAX];
    struct message request = { 0 };

    if (!stream_read(fd, greeting, sizeof greeting, deadline_ms) || !stream_read(fd, methods, greeting[1], deadline_ms))
        return false;
    greeting[1] = memchr(methods, NO_LOGIN, greeting[1]) ? NO_LOGIN : NO_METHOD;
    if (!stream_write(fd, greeting, sizeof greeting, deadline_ms) || greeting[1] == NO_METHOD ||
        !read_message(fd, &request, deadline_ms))
        return false;
    int error = request.code != CONNECT ? EOPNOTSUPP : !target_in(&request, out) || !out->port ? EAFNOSUPPORT : 0;
    if (error)
        socks_reply(fd, error, deadline_ms);
    return !error;
}

bool socks_reply(int fd, int error, int64_t deadline_ms)
{
    uint8_t reply[10] = { SOCKS_VERSION, 1, 0, TYPE_IPV4 };

    for (size_t code = 0; code < COUNT_OF(errors); code++)
        reply[1] = errors[code] == error ? (uint8_t)code : reply[1];
    return stream_write(fd, reply, sizeof reply, deadline_ms);
}

static void add_counted(struct text *out, const char *string)
{
    text_append(out, &(char){ (char)strlen(string) }, 1);
    text_add(out, string);
}

/* Sends it, and expects two bytes of which the second is `wanted`. */
static bool exchange(int fd, const char *bytes, size_t length, uint8_t wanted, int64_t deadline_ms)
{
    uint8_t answer[2];

    if (!stream_write(fd, bytes, length, deadline_ms) || !stream_read(fd, answer, sizeof answer, deadline_ms))
        return false;
    errno = ECONNREFUSED;
    return answer[1] == wanted;
}

static bool log_in(int fd, const struct upstream *via, int64_t deadline_ms)
{
    uint8_t method = via->user ? PASSWORD_LOGIN : NO_LOGIN;
    AUTO_TEXT struct text login = { 0 };

    if (!exchange(fd, (char[]){ SOCKS_VERSION, 1, (char)method }, 3, method, deadline_ms))
        return false;
    if (!via->user)
        return true;
    text_append(&login, &(char){ LOGIN_VERSION }, 1);
    add_counted(&login, via->user);
    add_counted(&login, via->password);
    return !login.failed && exchange(fd, login.bytes, login.length, 0, deadline_ms);
}

bool socks_request(int fd, const struct target *target, const struct upstream *via, int64_t deadline_ms)
{
    bool is_ipv4 = address_is_ipv4(&target->address);
    size_t skipped = is_ipv4 ? IPV4_OFFSET : 0;
    AUTO_TEXT struct text request = { 0 };
    struct message reply;

    text_append(&request,
                (char[]){ SOCKS_VERSION, CONNECT, 0,
                          (char)(target->name[0] ? TYPE_NAME
                                 : is_ipv4       ? TYPE_IPV4
                                                 : TYPE_IPV6) },
                4);
    if (target->name[0])
        add_counted(&request, target->name);
    else
        text_append(&request, (const char *)target->address.bytes + skipped, sizeof target->address - skipped);
    text_append(&request, (char[]){ (char)(target->port >> 8), (char)target->port }, 2);
    errno = ECONNREFUSED;
    if (request.failed || !log_in(fd, via, deadline_ms) ||
        !stream_write(fd, request.bytes, request.length, deadline_ms) || !read_message(fd, &reply, deadline_ms))
        return false;
    errno = reply.code < COUNT_OF(errors) && errors[reply.code] != EACCES ? errors[reply.code] : ECONNREFUSED;
    return reply.code == 0;
}
