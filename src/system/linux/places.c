/* Where things are, on Linux. */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/doubt.h"
#include "base/fd.h"
#include "base/path.h"
#include "system/system.h"

/* The few file systems that fold case are the supervisor's business. */
int system_respell(char path[PATH_MAX]) /* NOLINT(readability-non-const-parameter) */
{
    (void)path;
    return 0;
}

int system_own_path(char path[PATH_MAX])
{
    return realpath("/proc/self/exe", path) ? 0 : -1;
}

int system_descriptor_path(int fd, char path[PATH_MAX])
{
    fd_numbered_name(path, "/proc/self/fd/", (unsigned)fd, "");
    return 0;
}

/* Reads the file itself: getpwuid() would load libraries on every start. */
int system_account_home(char path[PATH_MAX])
{
    static const char accounts[] = "/etc/passwd";
    char buffer[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    uid_t self = geteuid();
    FILE *file = fopen(accounts, "rce");

    if (!file)
        return (int)doubt_note(-1, accounts);
    while ((errno = fgetpwent_r(file, &entry, buffer, sizeof buffer, &found)) == 0 && found->pw_uid != self) {
    }
    if (!found && ferror(file) && errno == ENOENT)
        errno = EIO;
    doubt_note(found ? 0 : -1, accounts);
    fclose(file);
    errno = ENOENT;
    return found ? path_copy(path, found->pw_dir) : -1;
}

size_t system_list_children(pid_t parent, pid_t *out, size_t most)
{
    char name[FD_NAME_BYTES];
    char list[4096];
    size_t count = 0;

    snprintf(name, sizeof name, "/proc/%d/task/%d/children", parent, parent);
    fd_read_small(AT_FDCWD, name, list, sizeof list);
    for (char *rest = list; count < most && (out[count] = (pid_t)strtol(rest, &rest, 10)) > 0 && *rest == ' ';)
        count++;
    return count;
}
