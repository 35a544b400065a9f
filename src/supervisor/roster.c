/* The file that the supervisors of one session share. */
#include "supervisor/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "net/stand_ins.h"

/* The bytes that are locked. Each keeper has the one at FIRST_KEEPER and its number. */
enum { SHARED_MEMORY, COMMAND_IS_RUNNING, FIRST_KEEPER };
/* After the shared memory come the time of the last use, and warnings: a path and a key, each ended by NUL. */
enum { LAST_USE_OFFSET = ROSTER_SHARED_BYTES, WARNINGS_OFFSET = LAST_USE_OFFSET + sizeof(int64_t) };
enum { MAX_WARNINGS_BYTES = 1 << 20 };

static int set_lock(int fd, int command, short type, off_t byte)
{
    return fcntl(fd, command, &(struct flock){ .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 });
}

static bool is_locked(int fd, off_t first, off_t count)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = count };
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static int note_use(int fd)
{
    int64_t now_ms = clock_since_boot_ms();
    return pwrite(fd, &now_ms, sizeof now_ms, LAST_USE_OFFSET) < 0 ? -1 : 0;
}

int roster_create(void)
{
    AUTO_CLOSE int fd = memfd_create("roster", MFD_CLOEXEC);
    return fd < 0 || note_use(fd) < 0 ? -1 : fd_take(&fd);
}

int roster_add_keeper(int fd, pid_t keeper)
{
    return set_lock(fd, F_SETLK, F_RDLCK, FIRST_KEEPER + (off_t)keeper);
}

bool roster_has_keeper(int fd, pid_t pid)
{
    return is_locked(fd, FIRST_KEEPER + (off_t)pid, 1);
}

bool roster_has_keeper_above(int fd, pid_t pid)
{
    return is_locked(fd, FIRST_KEEPER + (off_t)pid + 1, 0);
}

void roster_remove_keeper(int fd, pid_t keeper)
{
    set_lock(fd, F_SETLK, F_UNLCK, FIRST_KEEPER + (off_t)keeper);
}

void roster_note_command(int fd, bool is_running)
{
    note_use(fd);
    set_lock(fd, F_SETLK, is_running ? F_RDLCK : F_UNLCK, COMMAND_IS_RUNNING);
}

int64_t roster_idle_since_ms(int fd)
{
    int64_t since_ms;

    if (is_locked(fd, COMMAND_IS_RUNNING, 1) || pread(fd, &since_ms, sizeof since_ms, LAST_USE_OFFSET) < 0)
        return clock_since_boot_ms();
    return since_ms;
}

void roster_leave_warning(int fd, const struct risky_config *risky)
{
    AUTO_TEXT struct text entry = { 0 };

    text_printf(&entry, "%s%c%s%c", risky->path, 0, risky->key ? risky->key : "", 0);
    if (!roster_lock(fd))
        return;
    if (lseek(fd, 0, SEEK_END) < WARNINGS_OFFSET + MAX_WARNINGS_BYTES)
        text_write(&entry, fd);
    roster_unlock(fd);
}

void roster_take_warnings(int fd, struct arena *arena, risky_configs *out)
{
    if (lseek(fd, 0, SEEK_END) <= WARNINGS_OFFSET || !roster_lock(fd))
        return;
    size_t length = (size_t)(lseek(fd, 0, SEEK_END) - WARNINGS_OFFSET);
    char *at = arena_alloc(arena, length + 2);
    bool is_taken =
        at && pread(fd, at, length, WARNINGS_OFFSET) == (ssize_t)length && ftruncate(fd, WARNINGS_OFFSET) == 0;
    roster_unlock(fd);
    for (struct risky_config *risky; is_taken && length > 0 && *at && (risky = LIST_ADD(arena, *out));) {
        char *key = at + strlen(at) + 1;
        size_t used = (size_t)(key - at) + strlen(key) + 1;
        *risky = (struct risky_config){ at, *key ? key : NULL };
        at += used;
        length -= used < length ? used : length;
    }
}

void *roster_map(int fd)
{
    void *memory = mmap(NULL, ROSTER_SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

struct stand_ins *roster_map_stand_ins(int fd)
{
    _Static_assert(ROSTER_OWNERSHIP_BYTES + sizeof(struct stand_ins) <= ROSTER_SHARED_BYTES, "the roster has no room");
    char *memory = roster_map(fd);
    return memory ? (void *)(memory + ROSTER_OWNERSHIP_BYTES) : NULL;
}

bool roster_lock(int fd)
{
    int result;

    do
        result = set_lock(fd, F_SETLKW, F_WRLCK, SHARED_MEMORY);
    while (result < 0 && errno == EINTR);
    return result == 0;
}

void roster_unlock(int fd)
{
    set_lock(fd, F_SETLK, F_UNLCK, SHARED_MEMORY);
}
