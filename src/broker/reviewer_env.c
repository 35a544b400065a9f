/* The environment of `autoReview.command`. An activated virtual environment must not let a command supply its code. */
#include <unistd.h>

#include "broker/task.h"
#include "config/exposure.h"

int reviewer_env_fill(struct task *task, struct settings *settings)
{
    struct cordon_error err;
    struct policy *policy;

    if (agent_policy(task->agent, &task->arena, task->agent->family->workspace, MODE_WORKSPACE_WRITE, &policy, &err) <
            0 &&
        agent_policy(task->agent, &task->arena, task->agent->family->workspace, task->mode, &policy, &err) < 0)
        return -1;
    settings->clear_env = true;
    /* Or the server's own would be searched, were all of it dropped. */
    if (string_list_add(&task->arena, &settings->env, "PATH=/usr/local/bin:/usr/bin:/bin") < 0)
        return -1;
    for (char **entry = environ; *entry; entry++) {
        const char *safe = exposure_filter_variable(policy, *entry);
        if (!safe || (*safe && string_list_add(&task->arena, &settings->env, safe) < 0))
            return -1;
    }
    return 0;
}
