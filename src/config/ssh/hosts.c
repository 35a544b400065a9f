/*
 * Each workspace's file of host keys. It is hosts/HASH, and the symlink hosts/HASH.workspace says whose it is. A
 * repository chooses its directories' names, and so could choose another's hash: the second gets HASH-1, and so on.
 */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/store.h"
#include "config/ssh/ssh.h"

enum owner { OWNER_UNKNOWN, OWNER_NONE, OWNER_THIS, OWNER_OTHER };

static enum owner read_owner(const char *link, const char *workspace)
{
    char found[PATH_MAX];
    ssize_t length = readlink(link, found, sizeof found - 1);

    if (length < 0)
        return errno == ENOENT ? OWNER_NONE : OWNER_UNKNOWN;
    found[length] = '\0';
    return text_equal(found, workspace) ? OWNER_THIS : OWNER_OTHER;
}

static enum owner claim(const char *link, const char *workspace)
{
    if (store_make_parents(link) < 0 || (symlink(workspace, link) < 0 && errno != EEXIST))
        return OWNER_UNKNOWN;
    return read_owner(link, workspace);
}

/* An earlier cordon left files with no owner. Each goes to the first workspace that uses it. */
const char *ssh_find_hosts(struct arena *arena, const char *store, const char *workspace, bool claims)
{
    const char *first = ssh_stored_name(arena, store, "hosts", workspace);
    const char *path = first;

    for (unsigned serial = 1; path; path = arena_printf(arena, "%s-%u", first, serial++)) {
        const char *link = arena_printf(arena, "%s.workspace", path);
        enum owner owner = link ? read_owner(link, workspace) : OWNER_UNKNOWN;
        if (owner == OWNER_NONE && claims)
            owner = claim(link, workspace);
        if (owner != OWNER_OTHER)
            return owner == OWNER_UNKNOWN ? NULL : path;
    }
    return NULL;
}

/* Commands can write the file, but not its directory, so it is never a link. They can change its mode. */
bool ssh_has_hosts(const char *path, bool mends)
{
    static const mode_t usual = S_IRUSR | S_IWUSR;
    struct stat status;

    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    if (mends && (status.st_mode & usual) != usual)
        chmod(path, usual);
    return true;
}
