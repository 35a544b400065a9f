/* Resolves a caller's path as the kernel would for that caller. */
#include "supervisor/place.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "supervisor/caller.h"

enum { MAX_LINKS = 40, STEP_AGAIN = -1 };

struct walk {
    struct call *call;
    struct place *place; /* Its `parent` is the directory reached so far, or -1 for the root. */
    unsigned flags;
    int own_root; /* -1 unless the caller has a root of its own. */
    int links;
    bool may_leap;
    char *rest; /* What is left, at the end of `buffer`. */
    char buffer[3 * PATH_MAX];
};

void place_release(struct place *place)
{
    fd_close(&place->parent);
    fd_close(&place->object);
}

static void reset(struct place *place)
{
    place_release(place);
    place->name[0] = place->path[0] = '\0';
    place->has_slash = place->exists = place->through_fd = place->is_deleted = place->is_too_deep = place->on_host =
        false;
    place->error = 0;
}

const char *place_link_to(char buffer[64], int fd)
{
    return fd_numbered_name(buffer, "/proc/self/fd/", (unsigned)fd, "");
}

int place_path_of(const struct supervisor *supervisor, int fd, char out[PATH_MAX])
{
    char name[FD_NAME_BYTES];
    ssize_t length = readlinkat(supervisor->own_fds, fd_numbered_name(name, "", (unsigned)fd, ""), out, PATH_MAX);

    out[length > 0 && length < PATH_MAX && out[0] == '/' ? length : 0] = '\0';
    return length < 0 ? errno : length == PATH_MAX ? ENAMETOOLONG : 0;
}

bool place_is_on_procfs(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) < 0 || system.f_type == PROC_SUPER_MAGIC;
}

/* The kernel marks a deleted file's path with a suffix, which a living file's name can have too. */
static void unmark_deleted(const struct supervisor *supervisor, struct place *place)
{
    static const char suffix[] = " (deleted)";
    size_t length = strlen(place->path);
    struct stat found;

    if (length < sizeof suffix || strcmp(place->path + length - strlen(suffix), suffix) != 0)
        return;
    if (fstatat(supervisor->root_fd, place->path + 1, &found, AT_SYMLINK_NOFOLLOW) == 0
            ? found.st_dev == place->status.st_dev && found.st_ino == place->status.st_ino
            : errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
        return;
    place->path[length - strlen(suffix)] = '\0';
    place->is_deleted = true;
}

/* Takes over `fd`, which may be -errno. */
static int become_object(struct call *call, struct place *place, int fd)
{
    fd_close(&place->parent);
    if (fd < 0)
        return -fd;
    place->object = fd;
    if (fstat(fd, &place->status) < 0)
        return errno;
    place->exists = true;
    int error = place_path_of(call->supervisor, fd, place->path);
    unmark_deleted(call->supervisor, place);
    return error ? error : place->has_slash && !S_ISDIR(place->status.st_mode) ? ENOTDIR : 0;
}

static int root_of(const struct walk *walk)
{
    return walk->own_root >= 0 ? walk->own_root : walk->call->supervisor->root_fd;
}

static int current(const struct walk *walk)
{
    return walk->place->parent >= 0 ? walk->place->parent : root_of(walk);
}

/* Takes over `fd`, which may be -errno. */
static int enter(struct walk *walk, int fd)
{
    if (fd < 0)
        return -fd;
    fd_close(&walk->place->parent);
    walk->place->parent = fd;
    return STEP_AGAIN;
}

static int or_errno(int fd)
{
    return fd < 0 ? -errno : fd;
}

static int prepend(struct walk *walk, const char *text, size_t length)
{
    if ((size_t)(walk->rest - walk->buffer) < length)
        return ENAMETOOLONG;
    walk->rest = memcpy(walk->rest - length, text, length);
    walk->may_leap = walk->own_root < 0;
    if (*text == '/')
        fd_close(&walk->place->parent);
    return STEP_AGAIN;
}

/* Most paths have no symlink before their last component, and one call gets there. */
static void leap(struct walk *walk)
{
    char *last = walk->rest + strlen(walk->rest);

    walk->may_leap = false;
    while (last > walk->rest && last[-1] == '/')
        last--;
    while (last > walk->rest && last[-1] != '/')
        last--;
    if (last == walk->rest)
        return;
    last[-1] = '\0';
    int fd = fd_open_resolving(current(walk), walk->rest, O_PATH | O_DIRECTORY, 0, RESOLVE_NO_SYMLINKS);
    last[-1] = '/';
    if (enter(walk, or_errno(fd)) == STEP_AGAIN)
        walk->rest = last;
}

static bool is_at_own_root(const struct walk *walk)
{
    struct stat here;
    struct stat root;

    return walk->own_root >= 0 && fstat(current(walk), &here) == 0 && fstat(walk->own_root, &root) == 0 &&
           here.st_dev == root.st_dev && here.st_ino == root.st_ino;
}

static bool skip_component(char **cursor, const char *name)
{
    char *at = *cursor + strspn(*cursor, "/");
    size_t length = strcspn(at, "/");

    if (length != strlen(name) || memcmp(at, name, length) != 0)
        return false;
    *cursor = at + length;
    return true;
}

/* Whether the walk stands in the caller's own /proc/PID, or in the `fd` directory there. */
static bool is_in_callers_proc(struct walk *walk, const char *tail)
{
    char path[PATH_MAX];
    char *end;

    if (place_path_of(walk->call->supervisor, current(walk), path) != 0 || !text_starts_with(path, "/proc/"))
        return false;
    long pid = strtol(path + strlen("/proc/"), &end, 10);
    return text_equal(end, tail) && caller_has_number(walk->call, pid);
}

/* Links in procfs mean something else to the deputy. Only those to the caller's own files are followed, by hand. */
static int follow_proc_link(struct walk *walk, const char *name)
{
    struct place *place = walk->place;
    bool is_number = !name[strspn(name, "0123456789")];
    bool is_self = text_equal(name, "self") || text_equal(name, "thread-self");
    char *rest = walk->rest;
    int fd;

    if (!is_self && !is_in_callers_proc(walk, is_number ? "/fd" : ""))
        return EACCES;
    if (is_self ? skip_component(&rest, "cwd") : text_equal(name, "cwd")) {
        fd = caller_open_link(walk->call, "cwd");
    } else if (is_self ? skip_component(&rest, "root") : text_equal(name, "root")) {
        fd = caller_open_link(walk->call, "root");
    } else if (is_self ? skip_component(&rest, "fd") && rest[0] && rest[1] >= '0' && rest[1] <= '9' : is_number) {
        long number = is_self ? strtol(rest + 1, &rest, 10) : strtol(name, NULL, 10);
        fd = number > INT_MAX || (*rest && *rest != '/') ? -EBADF : caller_open_fd(walk->call, (int)number);
    } else {
        return EACCES;
    }
    /* Without a slash the link itself is meant, unless the call follows links. */
    if (!rest[strspn(rest, "/")] && (walk->flags & PLACE_ENTRY || (!*rest && !(walk->flags & PLACE_FOLLOW)))) {
        if (fd >= 0)
            close(fd);
        return EACCES;
    }
    fd = fd == -EBADF ? -ENOENT : fd;
    walk->rest = rest;
    if (rest[strspn(rest, "/")])
        return enter(walk, fd);
    place->through_fd = true;
    place->has_slash = *rest == '/';
    return become_object(walk->call, place, fd);
}

static int follow_link(struct walk *walk, const char *name, const struct stat *link)
{
    char target[PATH_MAX];
    struct stat ignored;

    if (++walk->links > MAX_LINKS)
        return ELOOP;
    if (major(link->st_dev) == 0 && place_is_on_procfs(current(walk)))
        return follow_proc_link(walk, name);
    /* The kernel may refuse to follow another user's link in a shared directory (fs.protected_symlinks). */
    if (link->st_uid != geteuid() && fstatat(current(walk), name, &ignored, 0) < 0 && errno == EACCES &&
        fstat(current(walk), &ignored) == 0 && ignored.st_mode & S_ISVTX)
        return EACCES;
    ssize_t length = readlinkat(current(walk), name, target, sizeof target);
    return length <= 0 ? (length < 0 ? errno : ENOENT) : prepend(walk, target, (size_t)length);
}

/* The kernel gives no path longer than PATH_MAX. An ancestor will do, if all beneath it is simply writable. */
static bool stand_in_ancestor(const struct supervisor *supervisor, struct place *place)
{
    enum { MAX_CLIMB = 4096 };
    const struct policy *policy = supervisor->policy;
    AUTO_CLOSE int directory = fcntl(place->parent, F_DUPFD_CLOEXEC, 0);

    for (int climbed = 0; climbed < MAX_CLIMB && place_path_of(supervisor, directory, place->path) == ENAMETOOLONG;
         climbed++) {
        int above = openat(directory, "..", O_PATH | O_CLOEXEC);
        fd_close(&directory);
        directory = above;
    }
    if (!place->path[0] || policy_find(policy, place->path) || policy_protection_below(policy, place->path))
        return false;
    place->is_too_deep = true;
    return policy_decide(policy, place->path).level == LEVEL_WRITE;
}

static int arrive(struct walk *walk, const char *name)
{
    struct place *place = walk->place;

    if (text_equal(name, ".") || text_equal(name, ".."))
        return become_object(walk->call, place, or_errno(openat(current(walk), name, O_PATH | O_CLOEXEC)));
    if (place->parent < 0 && (place->parent = fcntl(root_of(walk), F_DUPFD_CLOEXEC, 0)) < 0)
        return errno;
    int error = place_path_of(walk->call->supervisor, place->parent, place->path);
    if ((error || !place->path[0] || path_push(place->path, name, strlen(name)) < 0) &&
        !stand_in_ancestor(walk->call->supervisor, place)) {
        place->path[0] = '\0';
        return ENAMETOOLONG;
    }
    stpcpy(stpcpy(place->name, name), place->has_slash ? "/" : "");
    return 0;
}

/* For the witness: where the path would have led, had a mask not been in the way. */
static int give_up(struct walk *walk, const char *rest, int error)
{
    struct place *place = walk->place;
    bool is_plain = place_path_of(walk->call->supervisor, current(walk), place->path) == 0 && place->path[0];

    for (size_t length; is_plain && (length = path_component(&rest)); rest += length)
        if (length > 1 || *rest != '.')
            is_plain = (length != 2 || memcmp(rest, "..", 2) != 0) && path_push(place->path, rest, length) == 0;
    if (!is_plain)
        place->path[0] = '\0';
    return error;
}

static int step(struct walk *walk)
{
    struct place *place = walk->place;
    char name[NAME_MAX + 1] = ".";

    walk->rest += strspn(walk->rest, "/");
    if (walk->may_leap)
        leap(walk);
    const char *start = walk->rest;
    size_t length = strcspn(start, "/");
    if (length > NAME_MAX) {
        walk->rest[length] = '\0';
        return fstatat(current(walk), start, &place->status, AT_SYMLINK_NOFOLLOW) < 0 ? errno : ENAMETOOLONG;
    }
    if (length)
        *(char *)mempcpy(name, start, length) = '\0';
    if (text_equal(name, "..") && is_at_own_root(walk))
        name[1] = '\0';
    walk->rest += length;

    bool is_last = !walk->rest[strspn(walk->rest, "/")];
    place->has_slash = is_last && *walk->rest;
    bool found = fstatat(current(walk), name, &place->status, AT_SYMLINK_NOFOLLOW) == 0;
    if (!found && (errno != ENOENT || !is_last))
        return give_up(walk, start, errno);
    bool follows = !is_last || walk->flags & PLACE_FOLLOW || (place->has_slash && !(walk->flags & PLACE_ENTRY));
    if (found && S_ISLNK(place->status.st_mode) && follows)
        return follow_link(walk, name, &place->status);
    if (!is_last)
        return enter(walk, or_errno(openat(current(walk), name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)));
    place->exists = found;
    return arrive(walk, name);
}

static int walk_text(struct walk *walk, int dir_fd, const char *text)
{
    struct call *call = walk->call;

    if (walk->flags & PLACE_IN_ROOT || call->supervisor->saw_chroot) {
        int root = walk->flags & PLACE_IN_ROOT ? caller_open_fd(call, dir_fd) : caller_open_link(call, "root");
        if (root < 0)
            return -root;
        walk->own_root = root;
    }
    int result = *text == '/' ? STEP_AGAIN : enter(walk, caller_open_fd(call, dir_fd));
    if (result == STEP_AGAIN)
        result = prepend(walk, text, strlen(text));
    while (result == STEP_AGAIN)
        result = step(walk);
    return result;
}

int place_of_fd(struct call *call, int fd, struct place *out)
{
    reset(out);
    out->through_fd = true;
    return out->error = become_object(call, out, caller_open_fd(call, fd));
}

int place_of_text(struct call *call, int dir_fd, const char *text, unsigned flags, struct place *out)
{
    struct walk walk;

    if (!*text && flags & PLACE_EMPTY_OK)
        return place_of_fd(call, dir_fd, out);
    reset(out);
    /* Not an initialiser, which would clear the large buffer on every call. */
    walk.call = call;
    walk.place = out;
    walk.flags = flags;
    walk.own_root = -1;
    walk.links = 0;
    walk.rest = walk.buffer + sizeof walk.buffer - 1;
    *walk.rest = '\0';
    out->error = *text ? walk_text(&walk, dir_fd, text) : ENOENT;
    fd_close(&walk.own_root);
    if (out->error)
        place_release(out);
    return out->error;
}

int place_of_argument(struct call *call, struct path_arguments arguments, unsigned flags, struct place *out)
{
    char text[PATH_MAX];
    int error = -caller_read_string(call, call_argument(call, arguments.path), text, sizeof text);

    if (!error)
        return place_of_text(call, call_dir_fd(call, arguments), text, flags, out);
    reset(out);
    return out->error = error;
}

static int find_on_host(struct place *place)
{
    char directory[PATH_MAX];
    const char *name = place->path[1] ? path_basename(place->path) : ".";

    if (!place->path[0] || place->is_too_deep || strlen(name) > NAME_MAX)
        return ENOENT;
    path_copy(directory, place->path);
    path_pop(directory);
    place->parent = fd_open_resolving(AT_FDCWD, directory, O_PATH | O_DIRECTORY, 0, RESOLVE_NO_SYMLINKS);
    if (place->parent < 0)
        return errno;
    stpcpy(stpcpy(place->name, name), place->has_slash ? "/" : "");
    place->exists = fstatat(place->parent, name, &place->status, AT_SYMLINK_NOFOLLOW) == 0;
    return place->exists || errno == ENOENT ? 0 : errno;
}

int place_move_to_host(struct call *call, struct place *place)
{
    /* A deleted file has no other way to it. */
    if (place->on_host || call->supervisor->setup.root_fd < 0 || place->is_deleted)
        return place->error;
    place_release(place);
    place->exists = false;
    place->on_host = true;
    return place->error = find_on_host(place);
}

int place_open_object(struct place *place)
{
    char name[sizeof place->name];

    if (place->object >= 0)
        return 0;
    /* A trailing slash would make the kernel follow a symlink swapped in since. */
    *(char *)mempcpy(name, place->name, strcspn(place->name, "/")) = '\0';
    place->object = openat(place->parent, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (place->object < 0 || fstat(place->object, &place->status) < 0)
        return errno;
    return place->has_slash && !S_ISDIR(place->status.st_mode) ? ENOTDIR : 0;
}
