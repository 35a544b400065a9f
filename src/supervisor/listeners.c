/* Who would answer at an address. */
#include "supervisor/listeners.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "net/inside.h"
#include "supervisor/ownership.h"

enum { MAX_IN_ONE_PIECE = 24 };

static struct in6_addr map_ipv4(uint32_t address)
{
    return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), address } };
}

static unsigned owner_of(struct supervisor *supervisor, ino_t inode)
{
    return ownership_has_socket(supervisor, inode) || ownership_session_has_socket(supervisor, inode) ? LISTENER_OWN
                                                                                                      : LISTENER_HOST;
}

/* Every socket that could answer counts, since with SO_REUSEPORT the kernel picks one. */
static bool could_answer(const struct endpoint *endpoint, int family, const uint32_t words[4])
{
    struct in6_addr bound = map_ipv4(words[0]);

    if (family == AF_INET6)
        memcpy(&bound, words, sizeof bound);
    if (IN6_IS_ADDR_V4MAPPED(&bound) && !bound.s6_addr32[3])
        return IN6_IS_ADDR_V4MAPPED(&endpoint->address);
    return IN6_IS_ADDR_UNSPECIFIED(&bound) || IN6_ARE_ADDR_EQUAL(&bound, &endpoint->address);
}

static bool ask_kernel(struct supervisor *supervisor, int netlink, int family, const struct endpoint *endpoint,
                       unsigned *found)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        { .nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP },
        { .sdiag_family = (uint8_t)family,
          .sdiag_protocol = endpoint->is_tcp ? IPPROTO_TCP : IPPROTO_UDP,
          .idiag_states = endpoint->is_tcp ? 1U << TCP_LISTEN : ~0U,
          .id.idiag_sport = htons(endpoint->port) },
    };
    uint32_t buffer[2048];
    int listed = 0;

    if (send(netlink, &request, sizeof request, 0) < 0)
        return false;
    for (ssize_t length; (length = recv(netlink, buffer, sizeof buffer, MSG_DONTWAIT)) > 0;) {
        for (struct nlmsghdr *header = (void *)buffer; NLMSG_OK(header, length); header = NLMSG_NEXT(header, length)) {
            const struct inet_diag_msg *socket = NLMSG_DATA(header);
            if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return header->nlmsg_type == NLMSG_DONE && *(const int *)NLMSG_DATA(header) == 0;
            /* The kernel resumes a long list by counting, so closing sockets meanwhile could make it skip one. */
            if (++listed > MAX_IN_ONE_PIECE)
                *found |= LISTENER_HOST;
            if (ntohs(socket->id.idiag_sport) == endpoint->port && could_answer(endpoint, family, socket->id.idiag_src))
                *found |= owner_of(supervisor, socket->idiag_inode);
        }
    }
    return false;
}

static FILE *open_table(pid_t pid, const char *name)
{
    char path[FD_NAME_BYTES];
    return fopen(fd_numbered_name(path, "/proc/", (unsigned)(pid ? pid : getpid()), name), "rce");
}

/* Cuts a line into `count` words, and returns what follows them, or NULL if there are too few. */
static char *split(char *line, char **words, size_t count)
{
    for (size_t i = 0; line && i < count; i++) {
        line += strspn(line, " ");
        words[i] = strsep(&line, " \n");
    }
    return line;
}

static unsigned read_table(struct supervisor *supervisor, pid_t pid, int family, const struct endpoint *endpoint)
{
    enum { LOCAL = 1, STATE = 3, INODE = 9, WORD_DIGITS = 8 };
    static const char *const names[2][2] = { { "/net/udp", "/net/udp6" }, { "/net/tcp", "/net/tcp6" } };
    FILE *table = open_table(pid, names[endpoint->is_tcp][family == AF_INET6]);
    unsigned found = 0;
    char line[512];
    char *words[INODE + 1];

    if (!table)
        return family == AF_INET6 && errno == ENOENT ? 0 : LISTENER_HOST;
    while (fgets(line, sizeof line, table)) {
        char *port = split(line, words, COUNT_OF(words)) ? strchr(words[LOCAL], ':') : NULL;
        uint32_t address[4] = { 0 };
        if (!port || strtoul(port + 1, NULL, 16) != endpoint->port ||
            (endpoint->is_tcp && strtoul(words[STATE], NULL, 16) != TCP_LISTEN))
            continue;
        for (size_t i = (size_t)(port - words[LOCAL]) / WORD_DIGITS; i-- > 0 && i < COUNT_OF(address);) {
            words[LOCAL][(i + 1) * WORD_DIGITS] = '\0';
            address[i] = (uint32_t)strtoul(words[LOCAL] + i * WORD_DIGITS, NULL, 16);
        }
        if (could_answer(endpoint, family, address))
            found |= owner_of(supervisor, strtoul(words[INODE], NULL, 10));
    }
    fclose(table);
    return found;
}

/* The tables in /proc take milliseconds to read, so they are the second choice. */
static unsigned find(struct supervisor *supervisor, int *netlink, pid_t pid, const struct endpoint *endpoint)
{
    static const int families[] = { AF_INET, AF_INET6 };
    unsigned found = 0;

    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (*netlink >= 0 && ask_kernel(supervisor, *netlink, families[i], endpoint, &found))
            continue;
        fd_close(netlink);
        found |= read_table(supervisor, pid, families[i], endpoint);
    }
    return found;
}

unsigned listeners_at(struct supervisor *supervisor, pid_t pid, const struct endpoint *endpoint)
{
    AUTO_CLOSE int netlink = pid ? -1 : socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    return find(supervisor, &netlink, pid, endpoint);
}

unsigned listeners_inside(struct supervisor *supervisor, pid_t pid, const struct endpoint *endpoint)
{
    if (supervisor->inside_diagnostics_fd < 0)
        supervisor->inside_diagnostics_fd =
            inside_socket(supervisor->setup.network_fd, AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG);
    return find(supervisor, &supervisor->inside_diagnostics_fd, pid, endpoint);
}

unsigned listeners_at_abstract(struct supervisor *supervisor, pid_t pid, const char *name, ino_t own)
{
    enum { FLAGS = 3, TYPE = 4, INODE = 6 };
    FILE *table = strchr(name, '\n') ? NULL : open_table(pid, "/net/unix");
    size_t length = strlen(name);
    unsigned found = 0;
    char line[512];
    char *words[INODE + 1];

    if (!table)
        return LISTENER_HOST;
    while (fgets(line, sizeof line, table)) {
        const char *bound = split(line, words, COUNT_OF(words));
        /* An accepted connection shows its listener's name too, but has no flags. */
        if (bound && strncmp(bound, name, length) == 0 && bound[length] == '\n' &&
            (strtoul(words[FLAGS], NULL, 16) || strtoul(words[TYPE], NULL, 16) == SOCK_DGRAM))
            found |= own ? (strtoul(words[INODE], NULL, 10) == own ? LISTENER_OWN : LISTENER_HOST)
                         : owner_of(supervisor, strtoul(words[INODE], NULL, 10));
    }
    fclose(table);
    return found;
}
