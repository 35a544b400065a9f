/* Making sockets and connecting them. */
#include "supervisor/sockets.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/ownership.h"
#include "supervisor/passage.h"
#include "supervisor/place.h"
#include "supervisor/witness.h"

void socket_release(struct socket_file *socket)
{
    fd_close(&socket->fd);
}

static int option_of(int fd, int name)
{
    int value;
    socklen_t length = sizeof value;
    return getsockopt(fd, SOL_SOCKET, name, &value, &length) < 0 ? -1 : value;
}

/* All that an O_PATH descriptor tells of a socket. */
static void guess_kind(int fd, struct socket_file *out)
{
    char link[FD_NAME_BYTES];
    char name[32] = "";

    getxattr(place_link_to(link, fd), "system.sockprotoname", name, sizeof name - 1);
    bool is_inet = text_starts_with(name, "TCP") || text_starts_with(name, "UDP");
    out->domain = is_inet                          ? (strstr(name, "v6") ? AF_INET6 : AF_INET)
                  : text_starts_with(name, "UNIX") ? AF_UNIX
                                                   : AF_UNSPEC;
    out->type = text_starts_with(name, "TCP") || text_equal(name, "UNIX-STREAM") ? SOCK_STREAM : SOCK_DGRAM;
}

int socket_find(struct call *call, struct socket_file *out)
{
    int number = (int)call_argument(call, 1);
    AUTO_CLOSE int fd = number < 0 ? -EBADF : caller_open_fd(call, number);
    struct stat status;

    *out = (struct socket_file){ .fd = -1 };
    if (fd < 0)
        return fd;
    if (fstat(fd, &status) < 0 || !S_ISSOCK(status.st_mode))
        return -ENOTSOCK;
    out->inode = status.st_ino;
    out->domain = option_of(fd, SO_DOMAIN);
    out->type = option_of(fd, SO_TYPE);
    if (out->domain >= 0) {
        out->fd = fd_take(&fd);
        return 0;
    }
    /* An O_PATH descriptor of a socket's file has that file system's inode number, which the command can choose. */
    struct statfs system;
    if (fstatfs(fd, &system) < 0 || system.f_type != SOCKFS_MAGIC)
        return -EBADF;
    guess_kind(fd, out);
    if (out->domain == AF_INET || out->domain == AF_INET6)
        out->fd = ownership_open_copy(call->supervisor, out->inode);
    return 0;
}

bool socket_is_judged_inet(const struct call *call, const struct socket_file *socket)
{
    return call->supervisor->plan->network == NETWORK_LOOPBACK &&
           (socket->domain == AF_INET || socket->domain == AF_INET6);
}

void socket_claim(const struct call *call, const struct socket_file *socket)
{
    ownership_claim_socket(call->supervisor, socket->inode);
    if (socket_is_judged_inet(call, socket))
        ownership_share_socket(call->supervisor, socket->inode);
}

/* Another thread could put a risky socket under the same number, so a harmless one proves nothing then. */
bool socket_needs_deputy(struct call *call, const struct socket_file *socket, bool is_risky)
{
    struct socket_file again;

    if (!call->supervisor->plan->deputy_sockets)
        return false;
    if (is_risky || !caller_owns_its_fds(call))
        return true;
    /* A thread may have swapped it and gone between the first look and the count of threads. */
    bool is_same = socket_find(call, &again) == 0 && again.inode == socket->inode;
    socket_release(&again);
    return !is_same;
}

bool socket_would_block(const struct socket_file *socket)
{
    return !(fcntl(socket->fd, F_GETFL) & O_NONBLOCK);
}

/* Only root can undo this, so whatever the command binds or listens on stays off the network. */
static int tie_to_loopback(int fd)
{
    return setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo");
}

/* Trapped only where the network is off and there is no network namespace. */
long handle_socket(struct call *call)
{
    const struct plan *plan = call->supervisor->plan;
    int type = (int)call_argument(call, 2);
    int protocol = (int)call_argument(call, 3);
    int kind = type & ~(SOCK_CLOEXEC | SOCK_NONBLOCK);

    if (kind != SOCK_STREAM && kind != SOCK_DGRAM)
        return -EPERM;
    if (protocol && protocol != (kind == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP))
        return -EPROTONOSUPPORT;
    /* Neither the kernel nor the deputy could control where this one goes. */
    if (!plan->deputy_sockets && (kind != SOCK_STREAM || plan->landlock_abi < ABI_TCP))
        return witness_denial(call, (struct denial){ .op = DENIED_CONNECT, .rule_name = "network off" }, false,
                              -EACCES);

    AUTO_CLOSE int fd = socket((int)call_argument(call, 1), type | SOCK_CLOEXEC, protocol);
    if (fd < 0 || tie_to_loopback(fd) < 0)
        return -errno;
    if (!plan->host.fetches_fds)
        ownership_keep_copy(call->supervisor, fd);
    return call_hand_over(call, fd_take(&fd), type & SOCK_CLOEXEC);
}

long handle_listen(struct call *call)
{
    AUTO_SOCKET struct socket_file socket;

    if (socket_find(call, &socket) < 0 || !call_is_waiting(call))
        return REPLY_CONTINUE;
    socket_claim(call, &socket);
    ownership_drop_copies(call->supervisor, socket.inode, 0);
    return REPLY_CONTINUE;
}

static long connect_in_thread(struct call *call, struct socket_file *socket, struct destination *destination)
{
    AUTO_ERRAND struct errand *errand = errand_new(call);
    void *address = errand ? arena_alloc(&errand->arena, sizeof destination->storage) : NULL;

    if (!address || (destination->file_fd >= 0 && errand_keep(errand, fd_take(&destination->file_fd)) < 0))
        return -ENOMEM;
    int fd = errand_keep(errand, fd_take(&socket->fd));
    errand->deed = (struct deed){ DEED(
        connect, fd, (long)memcpy(address, &destination->storage, sizeof destination->storage), destination->length) };
    return fd < 0 ? fd : errand_start(&errand);
}

long handle_connect(struct call *call)
{
    AUTO_DESTINATION struct destination destination = DESTINATION_UNSET;
    AUTO_SOCKET struct socket_file socket;
    long reply = socket_find(call, &socket);

    if (reply == 0)
        reply = destination_read(call, call_argument(call, 2), call_argument(call, 3), &destination);
    if (reply == 0)
        reply = destination_judge(call, &socket, &destination);
    if (reply != 0)
        return reply;
    if (socket.type == SOCK_STREAM)
        ownership_drop_copies(call->supervisor, socket.inode, 0);
    if (destination.is_for_gateway)
        return passage_connect(call, &socket, &destination);
    if (socket.type == SOCK_DGRAM && call_is_waiting(call))
        socket_claim(call, &socket); /* For the answer. */
    /* The server then sees the caller's own number. This Landlock judges whatever socket is swapped in. */
    bool kernel_judges =
        call->supervisor->plan->landlock_abi >= ABI_UDP && socket.domain == AF_UNIX && socket.type != SOCK_DGRAM;
    if (!destination.needs_deputy && (kernel_judges || !socket_needs_deputy(call, &socket, socket.domain == AF_UNIX)))
        return REPLY_CONTINUE;
    if (socket.fd < 0)
        return -EACCES;
    if (socket.type != SOCK_DGRAM && socket_would_block(&socket))
        return connect_in_thread(call, &socket, &destination);

    reply = deputy_do(call, (struct deed){ DEED(connect, socket.fd, (long)&destination.storage, destination.length) });
    if (socket.domain == AF_UNIX)
        ownership_claim_name(call->supervisor, socket.fd, socket.type, socket.inode);
    /* Disconnecting unties it. */
    if (destination.any.sa_family == AF_UNSPEC && socket_is_judged_inet(call, &socket))
        tie_to_loopback(socket.fd);
    return reply;
}
