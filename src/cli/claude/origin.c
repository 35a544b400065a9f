/* Tells the user's own programs from the model's commands. */
#include "cli/claude/origin.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MARK "CORDON_CLAUDE_PREFIX"

bool origin_has_one_output(void)
{
    struct stat output;
    struct stat errors;

    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 && output.st_dev == errors.st_dev &&
           output.st_ino == errors.st_ino;
}

static bool is_channel(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode));
}

/* Claude Code names the project only to the user's programs, and talks to them on channels. */
static bool is_started_as_users(void)
{
    const char *project = getenv("CLAUDE_PROJECT_DIR");

    return project && *project == '/' && is_channel(STDIN_FILENO) && is_channel(STDOUT_FILENO) &&
           !origin_has_one_output();
}

/* The variable can be inherited, and the Monitor tool has channels. So each of these outweighs both. */
static bool has_sign_of_tool(const char *string)
{
    const char *agent = getenv("AI_AGENT");

    return (agent && fnmatch("claude-code*_agent", agent, 0) == 0) || strstr(string, "/shell-snapshots/snapshot-") ||
           strstr(string, "pwd -P >| ");
}

/* The model writes only a part of the string, and nothing in the string can speak for running it bare. */
bool origin_is_user(const char *string)
{
    return is_started_as_users() && !has_sign_of_tool(string);
}

/* With this value, a mark that is inherited from another Claude Code means nothing. */
int origin_mark_prefixed(void)
{
    const char *pid = getenv("CLAUDE_PID");
    return pid ? setenv(MARK, pid, 1) : 0;
}

bool origin_was_prefixed(void)
{
    const char *pid = getenv("CLAUDE_PID");
    const char *mark = getenv(MARK);

    return pid && mark && text_equal(pid, mark);
}
