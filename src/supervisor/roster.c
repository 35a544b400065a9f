/* The file that the supervisors of one session share. */
#include "supervisor/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"

/* The bytes that are locked. Each keeper has the one at FIRST_KEEPER and its number. */
enum { SHARED_MEMORY, COMMAND_IS_RUNNING, FIRST_KEEPER };
enum { LAST_USE_OFFSET = ROSTER_SHARED_BYTES };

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

bool roster_has_any_keeper(int fd)
{
    return is_locked(fd, FIRST_KEEPER, 0);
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

void *roster_map(int fd)
{
    void *memory = mmap(NULL, ROSTER_SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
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
