/* Which sockets are the command's own. */
#include "supervisor/ownership.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/fd.h"
#include "base/path.h"
#include "supervisor/roster.h"

/* The birth time tells a file from a later one that is given its inode number. */
struct identity {
    uint64_t device, inode;
    int64_t born_ns;
};

struct recent {
    struct identity items[2048];
    uint64_t used[2048];
    size_t count;
    uint64_t clock;
};

enum shared { SHARED_SOCKETS, SHARED_FILES, SHARED_COUNT };
_Static_assert(SHARED_COUNT * sizeof(struct recent) <= ROSTER_OWNERSHIP_BYTES, "the roster has no room");

struct abstract_name {
    struct sockaddr_un address;
    socklen_t length;
    int type;
    ino_t inode;
};

struct ownership {
    struct abstract_name names[256];
    size_t next_name;
    struct recent sockets, files;
    struct recent *shared; /* The session's, once it is needed. */
    char expected[16][PATH_MAX];
    size_t next_expected;
    struct {
        ino_t inode;
        int fd;
    } copies[256];
    size_t next_copy;
};

static struct ownership *state(struct supervisor *supervisor)
{
    return supervisor_state(supervisor, &supervisor->ownership, sizeof(struct ownership));
}

static bool recall(struct recent *recent, struct identity wanted)
{
    for (size_t i = 0; i < recent->count; i++) {
        if (memcmp(&recent->items[i], &wanted, sizeof wanted) == 0) {
            recent->used[i] = ++recent->clock;
            return true;
        }
    }
    return false;
}

static void remember(struct recent *recent, struct identity identity)
{
    size_t slot = 0;

    if (recall(recent, identity))
        return;
    if (recent->count < COUNT_OF(recent->items))
        slot = recent->count++;
    else
        for (size_t i = 1; i < recent->count; i++)
            slot = recent->used[i] < recent->used[slot] ? i : slot;
    recent->items[slot] = identity;
    recent->used[slot] = ++recent->clock;
}

/* Gives whether the session has it. */
static bool consult_session(struct supervisor *supervisor, enum shared which, struct identity identity, bool adds)
{
    int roster = supervisor->setup.roster_fd;
    struct ownership *ownership = roster < 0 ? NULL : state(supervisor);

    if (ownership && !ownership->shared)
        ownership->shared = roster_map(roster);
    if (!ownership || !ownership->shared || !roster_lock(roster))
        return false;
    if (adds)
        remember(&ownership->shared[which], identity);
    bool has_it = adds || recall(&ownership->shared[which], identity);
    roster_unlock(roster);
    return has_it;
}

void ownership_share_socket(struct supervisor *supervisor, ino_t inode)
{
    consult_session(supervisor, SHARED_SOCKETS, (struct identity){ .inode = inode }, true);
}

bool ownership_session_has_socket(struct supervisor *supervisor, ino_t inode)
{
    return consult_session(supervisor, SHARED_SOCKETS, (struct identity){ .inode = inode }, false);
}

void ownership_claim_socket(struct supervisor *supervisor, ino_t inode)
{
    if (state(supervisor))
        remember(&supervisor->ownership->sockets, (struct identity){ .inode = inode });
}

bool ownership_has_socket(struct supervisor *supervisor, ino_t inode)
{
    return supervisor->ownership && recall(&supervisor->ownership->sockets, (struct identity){ .inode = inode });
}

static struct abstract_name *find_name(struct ownership *ownership, const struct sockaddr_un *address, socklen_t length,
                                       int type)
{
    for (size_t i = 0; ownership && i < COUNT_OF(ownership->names); i++) {
        struct abstract_name *name = &ownership->names[i];
        if (name->length == length && name->type == type && memcmp(&name->address, address, length) == 0)
            return name;
    }
    return NULL;
}

void ownership_claim_name(struct supervisor *supervisor, int fd, int type, ino_t inode)
{
    struct abstract_name found = { .length = sizeof found.address, .type = type, .inode = inode };
    struct ownership *ownership = state(supervisor);

    if (!ownership || getsockname(fd, (struct sockaddr *)&found.address, &found.length) < 0 ||
        found.length <= sizeof(sa_family_t) || found.address.sun_path[0])
        return;
    struct abstract_name *known = find_name(ownership, &found.address, found.length, type);
    *(known ? known : &ownership->names[ownership->next_name++ % COUNT_OF(ownership->names)]) = found;
}

ino_t ownership_find_name(const struct supervisor *supervisor, const struct sockaddr_un *name, socklen_t length,
                          int type)
{
    const struct abstract_name *known = find_name(supervisor->ownership, name, length, type);
    return known ? known->inode : 0;
}

static bool identify(int dir_fd, const char *name, struct identity *out)
{
    struct statx status;

    if (statx(dir_fd, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) < 0 ||
        !S_ISSOCK(status.stx_mode))
        return false;
    struct statx_timestamp born = status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    *out = (struct identity){ makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                              born.tv_sec * 1000000000 + born.tv_nsec };
    return true;
}

void ownership_claim_file(struct supervisor *supervisor, int dir_fd, const char *name, struct timespec since)
{
    struct identity identity;

    if (!state(supervisor) || !identify(dir_fd, name, &identity) ||
        identity.born_ns < since.tv_sec * 1000000000 + since.tv_nsec)
        return;
    remember(&supervisor->ownership->files, identity);
    consult_session(supervisor, SHARED_FILES, identity, true);
}

bool ownership_session_has_file(struct supervisor *supervisor, int fd)
{
    struct identity identity;
    return supervisor->setup.roster_fd >= 0 && identify(fd, "", &identity) &&
           consult_session(supervisor, SHARED_FILES, identity, false);
}

bool ownership_has_file(struct supervisor *supervisor, int fd)
{
    struct identity identity;

    ownership_settle(supervisor);
    return supervisor->ownership && identify(fd, "", &identity) && recall(&supervisor->ownership->files, identity);
}

void ownership_expect_file(struct supervisor *supervisor, const char *path)
{
    struct ownership *ownership = state(supervisor);

    ownership_settle(supervisor);
    if (ownership)
        path_copy(ownership->expected[ownership->next_expected++ % COUNT_OF(ownership->expected)], path);
}

void ownership_settle(struct supervisor *supervisor)
{
    struct ownership *ownership = supervisor->ownership;
    struct identity identity;

    for (size_t i = 0; ownership && i < COUNT_OF(ownership->expected); i++) {
        char *path = ownership->expected[i];
        if (*path && identify(supervisor->root_fd, path + 1, &identity)) {
            remember(&ownership->files, identity);
            *path = '\0';
        }
    }
}

void ownership_keep_copy(struct supervisor *supervisor, int fd)
{
    struct ownership *ownership = state(supervisor);
    struct stat status;

    if (!ownership || fstat(fd, &status) < 0)
        return;
    size_t slot = ownership->next_copy++ % supervisor_cache_size(supervisor, COUNT_OF(ownership->copies), 8);
    if (ownership->copies[slot].inode)
        fd_close(&ownership->copies[slot].fd);
    ownership->copies[slot].inode = status.st_ino;
    ownership->copies[slot].fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

int ownership_open_copy(const struct supervisor *supervisor, ino_t inode)
{
    const struct ownership *ownership = supervisor->ownership;

    for (size_t i = 0; ownership && ownership->next_copy && i < COUNT_OF(ownership->copies); i++)
        if (ownership->copies[i].inode == inode)
            return fcntl(ownership->copies[i].fd, F_DUPFD_CLOEXEC, 0);
    return -1;
}

static bool has_port(int fd, uint16_t port)
{
    struct sockaddr_in6 address = { 0 }; /* The port is at the same offset in both families. */
    socklen_t length = sizeof address;

    return port && getsockname(fd, (struct sockaddr *)&address, &length) == 0 && address.sin6_port == port;
}

void ownership_drop_copies(struct supervisor *supervisor, ino_t inode, uint16_t network_order_port)
{
    struct ownership *ownership = supervisor->ownership;

    for (size_t i = 0; ownership && ownership->next_copy && i < COUNT_OF(ownership->copies); i++) {
        if (ownership->copies[i].inode &&
            (ownership->copies[i].inode == inode || has_port(ownership->copies[i].fd, network_order_port))) {
            fd_close(&ownership->copies[i].fd);
            ownership->copies[i].inode = 0;
        }
    }
}
