/*
 * When a file tool touches a path, Claude Code loads the skills of each directory on the way to it. A skill can have
 * hooks, which run outside the sandbox, and only the top directory's .claude is a guard.
 */
#include <fcntl.h>

#include "base/path.h"
#include "base/resolve.h"
#include "cli/claude/call.h"

#define FACT "skills"
#define SKILLS ".claude/skills"

/* A symlink can be redirected by whoever can write where it is. */
static bool is_writable(const struct policy *policy, const char *path)
{
    struct resolved where;

    if (resolve_path(policy->arena, "/", path, &where) < 0)
        return true;
    EACH(link, where.links)
        if (policy_decide(policy, link->path).level == LEVEL_WRITE)
            return true;
    return policy_decide(policy, where.path).level == LEVEL_WRITE;
}

/* It is noted now, since a skill stays loaded when its file is gone. */
int skills_note_above(struct call *call, const char *path)
{
    const struct policy *policy = call->confinement.policy;
    char directory[PATH_MAX] = "/";
    char skills[PATH_MAX];

    if (policy->mode == MODE_FULL_ACCESS)
        return 0;
    for (path_copy(directory, path), path_pop(directory); directory[1]; path_pop(directory))
        if (path_join(skills, directory, SKILLS) == 0 &&
            (path_within(path, skills) || file_type_at(AT_FDCWD, skills) != FILE_ABSENT) && is_writable(policy, skills))
            return session_add(&call->session, FACT, skills, call->err);
    return 0;
}

int skills_judge(struct call *call)
{
    fact_list found;

    if (session_list(&call->session, FACT, &found, call->err) < 0)
        return -1;
    EACH(fact, found) {
        text_add(&call->question, "cordon: this skill may come from ");
        text_add_visible(&call->question, fact->value);
        text_add(&call->question, ", which Claude can write. A skill's hooks run outside the sandbox. Use it?");
    }
    return 0;
}
