/* Carries a command's last working directory out of the sandbox. */
#include "cli/claude/cwd.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/claude/directories.h"
#include "cli/claude/word.h"

#define ENDING " && pwd -P >| "

/* The highest that every shell can name. The shell keeps it from the command, which may use the number itself. */
enum { RELAY_FD = 9 };

/* Should Claude Code drop its ending, the model could write one. So only a file of this kind is ever written. */
static const char *cwd_file(struct arena *arena, const char *quoted)
{
    const char *temporaries = directory_of_temporaries(arena);
    char *path = word_read(arena, &quoted);
    char directory[PATH_MAX];

    if (!path || *quoted || *path != '/' || !temporaries || fnmatch("claude-*-cwd", path_basename(path), 0) != 0)
        return NULL;
    const char *file = arena_printf(arena, "%s/%s", temporaries[1] ? temporaries : "", path_basename(path));
    path_pop(path);
    return realpath(path, directory) && text_equal(directory, temporaries) ? file : NULL;
}

int cwd_relay_open(struct arena *arena, const char *string, struct cwd_relay *out, struct cordon_error *err)
{
    const char *ending = NULL;
    int ends[2];

    for (const char *found = string; (found = strstr(found, ENDING)); found++)
        ending = found;
    *out = (struct cwd_relay){ ending ? cwd_file(arena, ending + strlen(ENDING)) : NULL, string, -1 };
    if (!out->file)
        return 0;
    out->command =
        arena_printf(arena, "{ %.*s; } %d>&- && pwd -P >&%d", (int)(ending - string), string, RELAY_FD, RELAY_FD);
    if (!out->command)
        return error_no_memory(err);
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot make a pipe");
    close(ends[1]);
    out->pipe = ends[0];
    return 0;
}

int cwd_relay_connect(const struct cwd_relay *relay, struct cordon_error *err)
{
    char path[FD_NAME_BYTES];

    if (!relay->file)
        return 0;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getppid(), relay->pipe);
    AUTO_CLOSE int end = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (end < 0 || dup3(end, RELAY_FD, 0) < 0)
        return error_from_errno(err, CORDON_E_SPAWN, "cannot open %s", path);
    return 0;
}

int cwd_relay_close(struct cwd_relay *relay, struct cordon_error *err)
{
    AUTO_CLOSE int answers = fd_take(&relay->pipe);
    char line[PATH_MAX + 1];

    if (!relay->file)
        return 0;
    /* The name can be guessed. Neither cordon nor Claude Code may follow a link that a command has left there. */
    unlink(relay->file);
    ssize_t length = read(answers, line, sizeof line);
    if (length <= 0 || *line != '/')
        return 0;
    AUTO_CLOSE int file = open(relay->file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 || fd_write_all(file, line, (size_t)length) < 0)
        return error_from_errno(err, CORDON_E_SCRATCH, "cannot keep the working directory in %s", relay->file);
    return 0;
}
