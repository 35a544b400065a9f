/* The verdict on an address that the command connects or sends to. */
#include <fcntl.h>
#include <linux/netlink.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/listeners.h"
#include "supervisor/outside.h"
#include "supervisor/ownership.h"
#include "supervisor/sockets.h"
#include "supervisor/witness.h"

enum { NAME_OFFSET = offsetof(struct sockaddr_un, sun_path) };

void destination_release(struct destination *destination)
{
    fd_close(&destination->file_fd);
}

int destination_read(const struct call *call, uint64_t address, uint64_t length, struct destination *out)
{
    memset(out->text, 0, sizeof out->text);
    out->length = (socklen_t)length;
    return out->length > sizeof out->storage ? -EINVAL : caller_read(call, address, &out->storage, out->length);
}

static bool is_unix(const struct destination *destination)
{
    return destination->any.sa_family == AF_UNIX && destination->length > NAME_OFFSET &&
           destination->length <= sizeof destination->local;
}

const char *destination_path(const struct destination *destination)
{
    return is_unix(destination) && destination->text[NAME_OFFSET] ? destination->text + NAME_OFFSET : NULL;
}

static void aim_at(struct destination *destination, int fd)
{
    destination->local = (struct sockaddr_un){ .sun_family = AF_UNIX };
    place_link_to(destination->local.sun_path, fd);
    destination->length = sizeof destination->local;
}

/* A datagram socket's connect() tells a live socket from a stale file, and its server notices nothing. */
static int outside_connect(struct place *place, int type)
{
    struct destination probe;
    int error = place->error || !place->exists ? outside_access(place, F_OK) : place_open_object(place);
    AUTO_CLOSE int fd = error ? -1 : socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return error;
    aim_at(&probe, place->object);
    if (connect(fd, &probe.any, probe.length) == 0)
        return type == SOCK_DGRAM ? 0 : EPROTOTYPE;
    return errno == EPROTOTYPE && type != SOCK_DGRAM ? 0 : errno;
}

static bool was_granted(const struct supervisor *supervisor, const char *path)
{
    EACH(step, supervisor->plan->landlock)
        if (step->access == ACCESS_CONNECT && text_starts_with(path, step->path))
            return false;
    return true;
}

static long judge_file(struct call *call, const struct socket_file *socket, struct destination *destination)
{
    struct supervisor *supervisor = call->supervisor;
    AUTO_PLACE struct place place = PLACE_UNSET;

    if (place_of_text(call, AT_FDCWD, destination_path(destination), PLACE_FOLLOW, &place) == 0 && place.exists)
        place.error = place_open_object(&place);
    bool is_socket = !place.error && place.exists && S_ISSOCK(place.status.st_mode);
    bool is_allowed = place.path[0] && policy_allows_socket(supervisor->policy, place.path);
    long refusal = place.error ? -place.error : !place.exists ? -ENOENT : is_socket ? -EACCES : -ECONNREFUSED;
    bool is_own = is_socket && (is_allowed || ownership_has_file(supervisor, place.object));
    bool is_siblings = is_socket && !is_own && socket->fd >= 0 && ownership_session_has_file(supervisor, place.object);

    if (!is_own && !is_siblings) {
        /* A mask may stand in front of it. */
        if (!is_socket && (!place.path[0] || policy_decide(supervisor->policy, place.path).level != LEVEL_HIDE))
            return refusal;
        if (!is_socket)
            place_move_to_host(call, &place);
        int error = outside_connect(&place, socket->type);
        if (error)
            return is_socket ? -error : refusal;
        struct denial denial = {
            .op = DENIED_CONNECT, .path = place.path, .rule_name = "host socket", .grant = place.path
        };
        /* From ABI 9 the kernel knows whose socket it is, where this side only guesses. */
        bool kernel_knows = supervisor->plan->landlock_abi >= ABI_UNIX && !supervisor->plan->deputy_sockets;
        if (!is_allowed)
            return witness_denial(call, denial, socket->fd >= 0, kernel_knows ? REPLY_CONTINUE : refusal);
    }
    destination->needs_deputy = is_siblings || (is_allowed && socket->fd >= 0 && was_granted(supervisor, place.path));
    destination->file_fd = fd_take(&place.object);
    aim_at(destination, destination->file_fd);
    return 0;
}

/* One that the command inherited may be in the host's network. */
static bool is_in_own_network(const struct socket_file *socket_file)
{
    AUTO_CLOSE int hosts = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    uint64_t cookies[2];
    socklen_t length = sizeof *cookies;

    return getsockopt(hosts, SOL_SOCKET, SO_NETNS_COOKIE, &cookies[0], &length) == 0 &&
           getsockopt(socket_file->fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookies[1], &length) == 0 &&
           cookies[0] != cookies[1];
}

/*
 * The table can skip a line, so the host's absence from it proves nothing. What counts is that the command's socket
 * had exactly this name and is still there: no other can have the name meanwhile.
 */
static long judge_abstract(struct call *call, const struct socket_file *socket, struct destination *destination)
{
    struct supervisor *supervisor = call->supervisor;
    const struct plan *plan = supervisor->plan;
    bool has_own_names = plan->network == NETWORK_NAMESPACE;
    char name[sizeof destination->local.sun_path + 1] = "";

    for (size_t i = 0; i < destination->length - NAME_OFFSET; i++)
        name[i] = (char)(destination->local.sun_path[i] ? destination->local.sun_path[i] : '@');
    unsigned inside = has_own_names ? listeners_at_abstract(supervisor, (pid_t)call->notice.pid, name, 0) : 0;
    /* Landlock would refuse the socket of another command in the session. */
    destination->needs_deputy = inside & LISTENER_HOST && supervisor->setup.roster_fd >= 0 && is_in_own_network(socket);
    if (inside)
        return 0;
    ino_t own = ownership_find_name(supervisor, &destination->local, destination->length, socket->type);
    unsigned listeners = listeners_at_abstract(supervisor, 0, name, own);
    if (plan->deputy_sockets ? own && listeners & LISTENER_OWN : listeners == LISTENER_OWN)
        return 0;
    if (!(listeners & LISTENER_HOST))
        return has_own_names ? 0 : -ECONNREFUSED;

    struct denial denial = { .op = DENIED_CONNECT, .path = name, .rule_name = "host socket" };
    bool kernel_knows = plan->landlock_abi >= ABI_SCOPES && !plan->deputy_sockets;
    return witness_denial(call, denial, false, has_own_names ? 0 : kernel_knows ? REPLY_CONTINUE : -EPERM);
}

/* With an address, netlink goes by the sender's privileges alone, and the deputy owns the sandbox's namespaces. */
static long judge_netlink(struct call *call, struct destination *destination)
{
    struct sockaddr_nl address;

    memcpy(&address, &destination->storage, sizeof address);
    if (address.nl_pid || address.nl_groups)
        return call->supervisor->plan->deputy_sockets ? -EPERM : 0;
    if (call->shape->number != SYS_connect)
        destination->length = 0;
    return 0;
}

long destination_judge(struct call *call, const struct socket_file *socket, struct destination *destination)
{
    if (socket->domain == AF_NETLINK)
        return judge_netlink(call, destination);
    if (socket->domain == AF_INET || socket->domain == AF_INET6)
        return call->supervisor->plan->network == NETWORK_HOST ? 0 : internet_judge(call, socket, destination);
    if (socket->domain != AF_UNIX || !is_unix(destination))
        return 0;
    return destination_path(destination) ? judge_file(call, socket, destination)
                                         : judge_abstract(call, socket, destination);
}
