/* Which sockets are the command's own. It remembers the most recently used; one that is forgotten counts as the host's.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#include "supervisor/call.h"

/* By the inode of a socket that the command holds. */
void ownership_claim_socket(struct supervisor *supervisor, ino_t inode);
bool ownership_has_socket(struct supervisor *supervisor, ino_t inode);

/* The same for an Internet socket, which the session's other commands may reach too. */
void ownership_share_socket(struct supervisor *supervisor, ino_t inode);
bool ownership_session_has_socket(struct supervisor *supervisor, ino_t inode);

/* The abstract name that a socket of the command's has now, if any. */
void ownership_claim_name(struct supervisor *supervisor, int fd, int type, ino_t inode);
/* The socket that last had this name, or 0. */
ino_t ownership_find_name(const struct supervisor *supervisor, const struct sockaddr_un *name, socklen_t length,
                          int type);

/* A socket file that the deputy has just made, unless the one there is older than `since`. */
void ownership_claim_file(struct supervisor *supervisor, int dir_fd, const char *name, struct timespec since);
bool ownership_has_file(struct supervisor *supervisor, int fd);
bool ownership_session_has_file(struct supervisor *supervisor, int fd);

/* A socket file that the kernel is about to make. This is only a guess, so only for where nothing rests on it. */
void ownership_expect_file(struct supervisor *supervisor, const char *path);
/* Claims the expected files that exist by now. Due before one could be renamed. */
void ownership_settle(struct supervisor *supervisor);

/* Where descriptors cannot be fetched, the deputy keeps a copy of the latest sockets that it has made. */
void ownership_keep_copy(struct supervisor *supervisor, int fd);
/* A further descriptor for it, or -1. */
int ownership_open_copy(const struct supervisor *supervisor, ino_t inode);
/* A copy keeps a socket alive, so it goes once that could be noticed: with this socket, or with any on this port. */
void ownership_drop_copies(struct supervisor *supervisor, ino_t inode, uint16_t network_order_port);
