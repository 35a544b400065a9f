/* What RLIMIT_NPROC means for this user. */
#include "process/limits/headcount.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/fd.h"
#include "base/path.h"

static _Noreturn void try_to_exceed(void)
{
    if (setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, 0 }) < 0)
        _exit(1);
    pid_t pid = _Fork();
    bool was_refused = pid < 0 && errno == EAGAIN;

    if (pid > 0)
        waitpid(pid, NULL, 0);
    _exit(!was_refused);
}

bool headcount_binds(void)
{
    struct sigaction before;
    int status = 1;

    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);
    pid_t pid = _Fork();
    if (pid == 0)
        try_to_exceed();
    if (pid > 0)
        waitpid(pid, &status, 0);
    sigaction(SIGCHLD, &before, NULL);
    return status == 0;
}

static uint64_t number_after(const char *status, const char *key, uint64_t otherwise)
{
    const char *found = strstr(status, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : otherwise;
}

uint64_t headcount_now(void)
{
    AUTO_DIR struct dir dir;
    char path[PATH_MAX];
    char status[8192];
    uint64_t count = 0;
    uid_t user = getuid();

    dir_open(&dir, AT_FDCWD, "/proc");
    while (dir_next(&dir))
        if (isdigit((unsigned char)*dir.name) && path_join(path, dir.name, "status") == 0 &&
            fd_read_small(dir.fd, path, status, sizeof status) > 0 &&
            number_after(status, "\nUid:", UINT64_MAX) == user)
            count += number_after(status, "\nThreads:", 1);
    return count;
}
