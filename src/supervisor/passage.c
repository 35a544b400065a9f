/* The supervisor's side of the gateway. */
#include "supervisor/passage.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/roster.h"
#include "supervisor/witness.h"

struct wording {
    char host[ADDRESS_TEXT_BYTES];
    char grant[TARGET_TEXT_BYTES];
    char detail[ADDRESS_TEXT_BYTES + sizeof "it resolves to , which is link-local"];
};

static struct denial denial_of(const struct supervisor *supervisor, const struct refusal *refusal,
                               struct wording *words)
{
    const struct target *target = refusal->target;
    struct denial denial = {
        .op = DENIED_CONNECT,
        .host = target_host(target, words->host),
        .port = target->port,
        .rule_name = hosts_name_refusal(&supervisor->policy->hosts),
        .grant = target_format(target, words->grant),
    };

    if (!refusal->resolved)
        return denial;
    snprintf(words->detail, sizeof words->detail, "it resolves to %s, which is %s",
             address_format(refusal->resolved, words->host), address_class_name(address_class_of(refusal->resolved)));
    denial.rule_name = "address not allowed";
    denial.grant = target_format(&(struct target){ .address = *refusal->resolved, .port = target->port }, words->grant);
    denial.detail = words->detail;
    return denial;
}

long passage_deny(struct call *call, const struct target *target, bool is_stream, long refusal)
{
    struct wording words;
    struct denial denial = denial_of(call->supervisor, &(struct refusal){ .target = target }, &words);

    if (!is_stream)
        denial.grant = NULL;
    if (!is_stream && call->supervisor->policy->hosts.allowed.count)
        denial.detail = target->port == DNS_PORT ? "it skipped the proxy" : "UDP reaches no host";
    return witness_denial(call, denial, is_stream && call->supervisor->plan->redirects, refusal);
}

static bool refuse(void *context, const struct refusal *refusal)
{
    struct wording words;
    struct denial denial = denial_of(context, refusal, &words);

    denial.call = "connect";
    denial.program = *refusal->program ? refusal->program : NULL;
    return witness_without_call(context, denial);
}

struct gateway *passage_gateway(struct supervisor *supervisor)
{
    const struct supervisor_setup *setup = &supervisor->setup;

    if (supervisor->gateway)
        return supervisor->gateway;
    if (!supervisor->stand_ins)
        supervisor->stand_ins =
            setup->roster_fd >= 0 ? roster_map_stand_ins(setup->roster_fd) : calloc(1, sizeof(struct stand_ins));
    struct gateway_setup wanted = { supervisor->plan,      setup->network_fd, setup->roster_fd,
                                    supervisor->stand_ins, supervisor,        refuse };
    return supervisor->stand_ins ? supervisor->gateway = gateway_new(&wanted) : NULL;
}

/* It is the caller's open file, so it blocks again afterwards. */
static long connect_to_door(struct call *call, const struct socket_file *socket, const struct address *wanted)
{
    union socket_address door;
    socklen_t length = door_address(call->supervisor->gateway, wanted, socket->domain, &door);
    int flags = fcntl(socket->fd, F_GETFL);

    if (!length)
        return errno == EMFILE || errno == ENFILE ? -ENOBUFS : -ENETUNREACH;
    /* With Fast Open, the handshake would wait for the first write. */
    setsockopt(socket->fd, IPPROTO_TCP, TCP_FASTOPEN_CONNECT, &(int){ 0 }, sizeof(int));
    if (!(flags & O_NONBLOCK))
        fcntl(socket->fd, F_SETFL, flags | O_NONBLOCK);
    long result = deputy_do(call, (struct deed){ DEED(connect, socket->fd, (long)&door, length) });
    if (!(flags & O_NONBLOCK))
        fcntl(socket->fd, F_SETFL, flags);
    return result;
}

/* As after a connect() that the kernel has failed, the socket can be used again. */
static void disconnect(int fd)
{
    if (connect(fd, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr)) == 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &(int){ 0 }, &(socklen_t){ sizeof(int) });
}

struct wait {
    uint64_t outcome;
    int socket_fd;
};

/* If a signal has ended the wait, the caller goes on as if connected, and a failure comes as a reset. */
static long finish_waiting(struct errand *errand, long result)
{
    const struct wait *wait = (const struct wait *)errand->context;
    AUTO_CLOSE int socket_fd = wait->socket_fd;
    long error = result > 0 ? (long)wait->outcome - 1 : 0;

    if (error)
        disconnect(socket_fd);
    return error == EACCES ? -ENETUNREACH : -error;
}

static long await_outcome(struct call *call, struct socket_file *socket, int outcome_fd)
{
    AUTO_CLOSE int outcome = outcome_fd;
    AUTO_ERRAND struct errand *errand = outcome < 0 ? NULL : errand_new(call);
    struct wait *wait = errand ? arena_alloc(&errand->arena, sizeof *wait) : NULL;
    int fd = wait ? errand_keep(errand, fd_take(&outcome)) : -1;

    if (fd < 0)
        return 0;
    wait->socket_fd = socket->fd;
    errand->deed =
        (struct deed){ DEED(read, fd, (long)&wait->outcome, sizeof wait->outcome), .ignores_landlock = true };
    errand->context = (long)wait;
    errand->finish = finish_waiting;
    if (errand_start(&errand) != REPLY_SENT)
        return 0;
    socket->fd = -1;
    return REPLY_SENT;
}

/* A socket that is connected, or on its way, gets the kernel's answer to a second connect(), and no second target. */
static bool is_unused(int fd)
{
    uint8_t state = 0;
    return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){ sizeof state }) < 0 || state == TCP_CLOSE;
}

long passage_connect(struct call *call, struct socket_file *socket, const struct destination *destination)
{
    const struct target *target = &destination->target;
    char program[PROGRAM_NAME_BYTES] = "";

    if (socket->fd < 0)
        return -ENETUNREACH;
    if (!is_unused(socket->fd))
        return connect_to_door(call, socket, &target->address);
    if (destination->purpose == PURPOSE_PROXY || target->name[0])
        caller_program(call, program, sizeof program);
    struct connection *connection = door_expect(call->supervisor->gateway, destination->purpose, target, program);
    if (!connection)
        return -errno;
    bool would_block = socket_would_block(socket);
    long result = connect_to_door(call, socket, &target->address);
    if ((result == 0 || result == -EINPROGRESS) && !door_admit(connection, socket->fd)) {
        result = errno == ETIMEDOUT ? -ETIMEDOUT : -ENOBUFS;
        disconnect(socket->fd);
    }
    if (result != 0 && result != -EINPROGRESS) {
        connection_free(connection);
        return result;
    }
    /* Holding a caller that does not block would hold up its other work. For it, a failure comes as a reset. */
    AUTO_CLOSE int outcome = would_block ? door_watch_outcome(connection) : -1;
    if (!connection_start(connection)) {
        disconnect(socket->fd);
        return -ENOBUFS;
    }
    return would_block ? await_outcome(call, socket, fd_take(&outcome)) : result;
}
