/* Failures that say nothing about a file. */
#include "base/doubt.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

static _Thread_local struct {
    unsigned count, latest_shortage;
    int error;
    char path[512];
} doubts;

static bool tells_of_file(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EISDIR || error == ELOOP || error == ENAMETOOLONG ||
           error == EINVAL || error == EACCES || error == EPERM;
}

static bool is_shortage(int error)
{
    return error == ENOMEM || error == EMFILE || error == ENFILE;
}

ssize_t doubt_note(ssize_t result, const char *path)
{
    if (result >= 0 || tells_of_file(errno))
        return result;
    doubts.count++;
    doubts.error = errno;
    if (is_shortage(errno))
        doubts.latest_shortage = doubts.count;
    path = path ? path : "";
    *(char *)mempcpy(doubts.path, path, strnlen(path, sizeof doubts.path - 1)) = '\0';
    return result;
}

unsigned doubt_count(void)
{
    return doubts.count;
}

const char *doubt_path(void)
{
    return doubts.path;
}

void doubt_dismiss(unsigned count_before)
{
    if (doubts.latest_shortage <= count_before)
        doubts.count = count_before;
}

int doubt_check(unsigned count_before, struct cordon_error *err)
{
    if (doubts.count == count_before)
        return 0;
    errno = doubts.error;
    if (is_shortage(errno))
        return error_from_errno(err, errno == ENOMEM ? CORDON_E_MEMORY : CORDON_E_SPAWN,
                                "cannot look at the files to protect");
    return error_set(err, CORDON_E_PATH,
                     "cannot look at %s: %s; check that file and its disk or mount, since a protection depends on it",
                     *doubts.path ? doubts.path : "a directory", strerror(errno));
}
