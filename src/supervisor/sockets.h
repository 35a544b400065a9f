/* What the handlers of socket calls share: the caller's socket, and the verdict on an address. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "net/gateway.h"
#include "supervisor/call.h"

struct socket_file {
    int fd; /* The deputy's copy, or -1 if there is none to be had. */
    int domain, type;
    ino_t inode;
};

/* For the call's first argument. Returns 0 or -errno. */
int socket_find(struct call *call, struct socket_file *out);
void socket_release(struct socket_file *socket);
#define AUTO_SOCKET __attribute__((cleanup(socket_release)))

/* Whether the deputy must make an allowed call. `is_risky`: on this socket the kernel would accept any address. */
bool socket_needs_deputy(struct call *call, const struct socket_file *socket, bool is_risky);
/* Notes that it is the command's own. */
void socket_claim(const struct call *call, const struct socket_file *socket);
bool socket_is_judged_inet(const struct call *call, const struct socket_file *socket);
bool socket_would_block(const struct socket_file *socket);

struct destination {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        union socket_address internet;
        struct sockaddr_storage storage;
        char text[sizeof(struct sockaddr_storage) + 1]; /* Always ends in a NUL. */
    };
    socklen_t length;
    int file_fd;          /* The socket file that the address has been rewritten to lead to, or -1. */
    bool needs_deputy;    /* The kernel would refuse it to the command. */
    struct target target; /* Of an Internet address. */
    bool is_for_gateway;
    enum purpose purpose;
};

#define DESTINATION_UNSET                                                                                              \
    {                                                                                                                  \
        .file_fd = -1                                                                                                  \
    }
void destination_release(struct destination *destination);
#define AUTO_DESTINATION __attribute__((cleanup(destination_release)))

/* Returns 0 or -errno. */
int destination_read(const struct call *call, uint64_t address, uint64_t length, struct destination *out);
/* The path in a Unix address, or NULL. */
const char *destination_path(const struct destination *destination);
/* Returns 0 if the address may be reached, and otherwise the reply. */
long destination_judge(struct call *call, const struct socket_file *socket, struct destination *destination);
/* internet.c has that verdict on an Internet address. */
long internet_judge(struct call *call, const struct socket_file *socket, struct destination *destination);
