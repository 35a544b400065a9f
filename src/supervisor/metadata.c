/* Modes, owners, times, attributes and truncation. Landlock sees none of these, so none is left to the kernel. */
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/outside.h"
#include "supervisor/reach.h"
#include "supervisor/witness.h"

struct change {
    unsigned needs;    /* As for outside_change(). */
    bool only_touches; /* It sets the times to now, as any write would. */
    bool null_is_fd;   /* A NULL path means the descriptor. */
    bool locks_out;    /* It can keep the owner from listing or entering a directory. */
};

struct subject {
    struct place place;
    bool is_open_file; /* The call names a descriptor, and `object` is the caller's own open file. */
    char link[FD_NAME_BYTES];
};

static void release_subject(struct subject *subject)
{
    place_release(&subject->place);
}

#define AUTO_SUBJECT __attribute__((cleanup(release_subject)))
#define SUBJECT_UNSET                                                                                                  \
    {                                                                                                                  \
        .place = PLACE_UNSET                                                                                           \
    }

static bool names_descriptor(const struct call *call, struct change change)
{
    struct path_arguments where = call->shape->first;
    return !where.path ||
           (change.null_is_fd && !call_argument(call, where.path) && call_dir_fd(call, where) != AT_FDCWD);
}

/* So is the stand-in for a descriptor that could not be fetched. */
static bool is_path_only(int fd)
{
    return fcntl(fd, F_GETFL) & O_PATH;
}

static int resolve(struct call *call, bool names_fd, struct place *place)
{
    int fd = call_dir_fd(call, call->shape->first);
    int flags = call_flags(call);

    if (flags & ~(names_fd ? 0 : AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
        return place->error = EINVAL;
    if (!names_fd)
        return place_of_argument(call, call->shape->first, place_flags_for(flags), place);
    int error = place_of_fd(call, fd == AT_FDCWD ? -1 : fd, place);
    return !error && is_path_only(place->object) && caller_fd_is_path_only(call, fd) ? place->error = EBADF : error;
}

/*
 * The common case needs no path. A plain file that is open for writing was allowed when it was opened, unless it came
 * from outside: inherited, or over one of the host's sockets.
 */
static bool take_file_opened_for_writing(struct call *call, struct place *place)
{
    const struct supervisor *supervisor = call->supervisor;
    bool may_apply = supervisor->plan->deputy_guards && !supervisor->policy->sockets.count && !call_flags(call);
    AUTO_CLOSE int fd = may_apply ? caller_fetch_fd(call, (int)call_argument(call, 1)) : -1;
    int access_mode = fd < 0 ? O_RDONLY : fcntl(fd, F_GETFL) & O_ACCMODE;

    if ((access_mode != O_WRONLY && access_mode != O_RDWR) || fstat(fd, &place->status) < 0 ||
        !S_ISREG(place->status.st_mode))
        return false;
    EACH(file, *supervisor->setup.inherited)
        if (file->inode == place->status.st_ino)
            return false;
    place->object = fd_take(&fd);
    return true;
}

/* A pipe, a socket, or a file with no name left: a change to it reaches nobody else. */
static bool is_private(const struct place *place)
{
    if (place->error)
        return false;
    if (place->is_deleted)
        return place->status.st_nlink == 0;
    return !place->path[0] && (S_ISFIFO(place->status.st_mode) || S_ISSOCK(place->status.st_mode));
}

/* A later run could not see what is protected in a locked directory, nor what git's files there name. */
static struct verdict verdict_on_locking(const struct policy *policy, const struct place *place, struct verdict verdict)
{
    const struct node *node = policy_find(policy, place->path);

    if (!node || !node->protected_below || node->type != FILE_DIRECTORY)
        return verdict;
    return (struct verdict){ LEVEL_READ, node->protected_below };
}

/* Returns 0 once the subject may be changed through its `object`, and otherwise the reply. */
static long find_subject(struct call *call, struct change change, struct subject *subject)
{
    struct place *place = &subject->place;
    struct verdict verdict;
    bool names_fd = names_descriptor(call, change);

    if (names_fd && take_file_opened_for_writing(call, place)) {
        subject->is_open_file = true;
        return 0;
    }
    resolve(call, names_fd, place);
    if (!is_private(place)) {
        if (!reach_judge(call, place, &verdict))
            return place->error ? -place->error : -EPERM;
        /* Everyone shares /dev/null. */
        if (verdict.rule->kind == RULE_DEVICE && !change.only_touches)
            return -EPERM;
        if (verdict.level == LEVEL_WRITE && change.locks_out)
            verdict = verdict_on_locking(call->supervisor->policy, place, verdict);
        if (verdict.level < LEVEL_WRITE) {
            long refusal = place->error ? -place->error : place->exists ? -EACCES : -ENOENT;
            place_move_to_host(call, place);
            return witness_path(call, DENIED_WRITE, place, verdict.rule, outside_change(place, change.needs), refusal);
        }
    }
    int error = place_open_object(place);
    subject->is_open_file = names_fd && !place->on_host && !is_path_only(place->object);
    place_link_to(subject->link, place->object);
    return -error;
}

static long apply(struct call *call, struct deed deed)
{
    deed.ignores_landlock = true;
    return deputy_do(call, deed);
}

long handle_chmod(struct call *call)
{
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    long mode = (long)call_value(call, 0);
    long reply = find_subject(
        call, (struct change){ .needs = NEEDS_OWNER, .locks_out = dir_mode_locks_out((mode_t)mode) }, &subject);

    if (reply)
        return reply;
    if (subject.is_open_file)
        return apply(call, (struct deed){ DEED(fchmod, subject.place.object, mode) });
    return S_ISLNK(subject.place.status.st_mode)
               ? -EOPNOTSUPP
               : apply(call, (struct deed){ DEED(fchmodat, AT_FDCWD, (long)subject.link, mode) });
}

/* In a user namespace of its own, a caller knows its one id by another number. */
static unsigned id_on_host(const struct call *call, unsigned id, unsigned own, const char *map_name)
{
    char path[FD_NAME_BYTES];
    char map[128];
    char *next = map;

    if (id == ~0U || id == own || geteuid() == 0 ||
        fd_read_small(AT_FDCWD, fd_numbered_name(path, "/proc/", call->notice.pid, map_name), map, sizeof map) <= 0)
        return id;
    return strtoul(next, &next, 10) == id && strtoul(next, &next, 10) == own && strtoul(next, &next, 10) == 1 ? own
                                                                                                              : id;
}

long handle_chown(struct call *call)
{
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    uid_t user = id_on_host(call, (uid_t)call_value(call, 0), geteuid(), "/uid_map");
    gid_t group = id_on_host(call, (gid_t)call_value(call, 1), getegid(), "/gid_map");
    bool owner_may = (user == ~0U || user == geteuid()) && (group == ~0U || group == getegid() || group_member(group));
    long reply = find_subject(call, (struct change){ .needs = owner_may ? NEEDS_OWNER : NEEDS_ROOT }, &subject);

    if (reply)
        return reply;
    if (subject.is_open_file)
        return apply(call, (struct deed){ DEED(fchown, subject.place.object, user, group) });
    return apply(call, (struct deed){ DEED(fchownat, subject.place.object, (long)"", user, group, AT_EMPTY_PATH) });
}

static long set_times(struct call *call, const struct timespec *times)
{
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    bool is_now = !times || (times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW);

    if (times && times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT)
        return 0;
    long reply = find_subject(
        call, (struct change){ is_now ? NEEDS_OWNER | NEEDS_WRITE : NEEDS_OWNER, is_now, true, false }, &subject);
    if (reply)
        return reply;
    if (subject.is_open_file)
        return apply(call, (struct deed){ DEED(utimensat, subject.place.object, 0, (long)times, 0) });
    return apply(call, (struct deed){ DEED(utimensat, subject.place.object, (long)"", (long)times, AT_EMPTY_PATH) });
}

long handle_utimensat(struct call *call)
{
    struct timespec times[2];

    if (!call_value(call, 0))
        return set_times(call, NULL);
    int error = caller_read(call, call_value(call, 0), times, sizeof times);
    return error ? error : set_times(call, times);
}

long handle_utimes(struct call *call)
{
    struct timeval given[2];
    struct timespec times[2];

    if (!call_value(call, 0))
        return set_times(call, NULL);
    int error = caller_read(call, call_value(call, 0), given, sizeof given);
    for (size_t i = 0; !error && i < COUNT_OF(times); i++) {
        if (given[i].tv_usec < 0 || given[i].tv_usec >= 1000000)
            return -EINVAL;
        times[i] = (struct timespec){ given[i].tv_sec, given[i].tv_usec * 1000 };
    }
    return error ? error : set_times(call, times);
}

long handle_utime(struct call *call)
{
    struct utimbuf given;

    if (!call_value(call, 0))
        return set_times(call, NULL);
    int error = caller_read(call, call_value(call, 0), &given, sizeof given);
    return error ? error : set_times(call, (struct timespec[]){ { given.actime, 0 }, { given.modtime, 0 } });
}

/* An access list starts with a version, and then the owner's entry. */
static bool acl_locks_out(const char *name, const unsigned char *value, size_t size)
{
    enum { OWNER_RIGHTS_OFFSET = 6 };
    return text_equal(name, "system.posix_acl_access") && size > OWNER_RIGHTS_OFFSET &&
           ~value[OWNER_RIGHTS_OFFSET] & (R_OK | X_OK);
}

static long change_attribute(struct call *call, long number_by_fd, long number_by_path, const void *value, size_t size)
{
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    char name[XATTR_NAME_MAX + 1];
    int error = caller_read_string(call, call_value(call, 0), name, sizeof name);

    if (error || !*name)
        return error && error != -ENAMETOOLONG ? error : -ERANGE;
    unsigned needs = text_starts_with(name, "user.")     ? NEEDS_WRITE
                     : text_starts_with(name, "system.") ? NEEDS_OWNER
                                                         : NEEDS_ROOT;
    long reply =
        find_subject(call, (struct change){ .needs = needs, .locks_out = acl_locks_out(name, value, size) }, &subject);
    if (reply)
        return reply;
    long file = subject.is_open_file ? subject.place.object : (long)subject.link;
    return apply(
        call, (struct deed){ .number = subject.is_open_file ? number_by_fd : number_by_path,
                             .arguments = { file, (long)name, (long)value, (long)size, (long)call_value(call, 3) } });
}

long handle_setxattr(struct call *call)
{
    char value[XATTR_SIZE_MAX];
    size_t size = call_value(call, 2);
    int error = size > sizeof value ? -E2BIG : caller_read(call, call_value(call, 1), value, size);

    return error ? error : change_attribute(call, SYS_fsetxattr, SYS_setxattr, value, size);
}

long handle_removexattr(struct call *call)
{
    return change_attribute(call, SYS_fremovexattr, SYS_removexattr, NULL, 0);
}

long handle_attribute_ioctl(struct call *call)
{
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    unsigned request = (unsigned)call_value(call, 0);
    struct fsxattr argument = { 0 };
    /* FS_IOC_SETFLAGS is declared with a long, but takes an int. */
    int error =
        caller_read(call, call_value(call, 1), &argument, request == FS_IOC_SETFLAGS ? sizeof(int) : sizeof argument);
    long reply = error ? error : find_subject(call, (struct change){ .needs = NEEDS_OWNER }, &subject);

    if (reply)
        return reply;
    /* A driver could read any meaning into the number. */
    if (!S_ISREG(subject.place.status.st_mode) && !S_ISDIR(subject.place.status.st_mode))
        return -ENOTTY;
    AUTO_CLOSE int reopened = subject.is_open_file ? -1 : open(subject.link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (!subject.is_open_file && reopened < 0)
        return -errno;
    return apply(call, (struct deed){ DEED(ioctl, subject.is_open_file ? subject.place.object : reopened, request,
                                           (long)&argument) });
}

long handle_truncate(struct call *call)
{
    const struct supervisor *supervisor = call->supervisor;
    AUTO_SUBJECT struct subject subject = SUBJECT_UNSET;
    off_t length = (off_t)call_value(call, 0);
    long reply =
        length < 0 ? -EINVAL : find_subject(call, (struct change){ .needs = NEEDS_WRITE | ONLY_PLAIN_FILE }, &subject);
    struct rlimit limit;

    if (reply)
        return reply;
    bool kernel_judges = supervisor->plan->landlock_abi >= ABI_TRUNCATE;
    /* A deleted file may have been passed in for reading only, and be in use outside. */
    if (is_private(&subject.place) && policy_decide(supervisor->policy, subject.place.path).level < LEVEL_WRITE)
        return kernel_judges ? REPLY_CONTINUE : -EACCES;
    if (kernel_judges && !subject.place.on_host && reach_of_kernel(supervisor, subject.place.path, ACCESS_WRITE))
        return REPLY_CONTINUE;
    if (length > subject.place.status.st_size && prlimit((pid_t)call->notice.pid, RLIMIT_FSIZE, NULL, &limit) == 0 &&
        (rlim_t)length > limit.rlim_cur) {
        caller_signal(call, SIGXFSZ);
        return -EFBIG;
    }

    /* It waits for the holder of a lease. */
    AUTO_ERRAND struct errand *errand = errand_new(call);
    const char *link = errand ? arena_strdup(&errand->arena, subject.link) : NULL;
    if (!link || errand_keep(errand, fd_take(&subject.place.object)) < 0)
        return -ENOMEM;
    errand->deed = (struct deed){ DEED(truncate, (long)link, length) };
    return errand_start(&errand);
}
