/* The lines that tell an agent what was denied, and its next step. */
#include "broker/guess.h"
#include "broker/task.h"

enum { MAX_HINTS = 5 };

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? text_equal(a, b) : a == b;
}

static bool share_a_hint(const struct denial *a, const struct denial *b)
{
    return a->op == b->op && is_same_text(a->rule_name, b->rule_name) &&
           (a->op == DENIED_READ ? is_same_text(a->path, b->path) : is_same_text(a->grant, b->grant));
}

/* No grant lifts another rule, and one for a lone path in the home directory would make a directory of it. */
static bool suits_directory_grant(const struct task *task, const struct denial *denial)
{
    bool is_default = is_same_text(denial->rule_name, "default") || is_same_text(denial->rule_name, "--strict") ||
                      is_same_text(denial->rule_name, "home directory");

    return denial->op == DENIED_WRITE && denial->grant && is_default &&
           task->agent->family->settings.backend != BACKEND_RUNNER &&
           (!text_equal(denial->grant, denial->path) || (denial->call && text_starts_with(denial->call, "mkdir")));
}

static void add_host_step(struct text *out, const struct task *task, const struct denial *denial,
                          const struct target *host)
{
    const char *obstacle = vetting_of_host(task->agent, host);
    const char *refusal = held_refusal_of(task, denial);

    if (obstacle)
        text_printf(out, "That host cannot be granted: %s.", obstacle);
    else if (refusal)
        text_printf(out, "That host was asked for while the connection waited, and not granted: %s.", refusal);
    else
        text_printf(out,
                    "If the user's request needs it, call sandbox_request with access \"connect\", path \"%s\" and a "
                    "justification, then retry. Only if it needs the whole network, repeat this exact call with a "
                    "justification and sandbox_permissions \"danger-full-access\".",
                    denial->grant);
}

static const char *obstacle_to(const struct task *task, struct arena *arena, const struct denial *denial,
                               struct cordon_error *err)
{
    if (denial->op != DENIED_READ)
        return vetting_of_escalation(task->agent, arena, task->attempt.target,
                                     &(denial_list){ (struct denial *)denial, 1, 1 }, err);
    return denial->path ? vetting_of_opening(task->agent, arena, denial->path, LEVEL_READ, err) : NULL;
}

static void add_write_step(struct text *out, const struct task *task, const struct denial *denial)
{
    bool suits = suits_directory_grant(task, denial);

    if (suits && !task->agent->parent && agent_config(task->agent)->follows_fs_sandbox)
        text_add(out, "To ask the user, call sandbox_request with access \"write\" and that path. ");
    if (suits) {
        text_add(out, "If later calls will write there again, call sandbox_grant_write with path ");
        text_add_json(out, denial->grant);
    }
    text_printf(out, "%s repeat this exact call with a justification and sandbox_permissions %s\"danger-full-access\".",
                suits ? ". For a single use," : "If the user's request needs it,",
                task->mode == MODE_READ_ONLY ? "\"workspace-write\" or, if that is not enough, " : "");
}

static void add_next_step(struct text *out, const struct task *task, const struct denial *denial)
{
    const struct agent *agent = task->agent;
    AUTO_ARENA struct arena arena = { 0 };
    struct cordon_error err;
    struct target host;
    const char *obstacle = obstacle_to(task, &arena, denial, &err);

    if (obstacle)
        text_printf(out, "This cannot be approved: %s.", obstacle);
    else if (agent->family->rejects_all)
        text_add(out, "The sandbox is in reject-all mode. Go on with what you can do, and do not try to get round it.");
    else if (denial->host && targets_parse(denial->grant, &host))
        add_host_step(out, task, denial, &host);
    else if (denial->op == DENIED_READ && !denial->grant && denial->program)
        text_add(out, "Run it in the next call.");
    else if (denial->op == DENIED_READ)
        text_add(out, agent->parent ? "If the task needs it, tell your parent."
                                    : "If the task needs it, call sandbox_request with access \"read\" and that path, "
                                      "then retry only the call that failed.");
    else
        add_write_step(out, task, denial);
}

static void add_hint(struct task *task, const struct denial *denial, size_t more)
{
    AUTO_TEXT struct text hint = { 0 };

    denial_add_subject(&hint, denial);
    guess_add_caveat(&hint, denial);
    if (more)
        text_printf(&hint, ", and %zu more", more);
    text_add(&hint, ". ");
    if (denial->rule_name && !text_equal(denial->rule_name, "default"))
        text_printf(&hint, "Rule: %s. ", denial->rule_name);
    add_next_step(&hint, task, denial);
    task_note(task, "denied %s", text_string(&hint));
}

/* The latest are kept, since the one that made the command fail is usually the last. */
void hints_add(struct task *task, const struct denial *denials, size_t count)
{
    const struct denial *shown[MAX_HINTS];
    size_t more[MAX_HINTS] = { 0 };
    size_t groups = 0;
    size_t left_out = 0;

    while (count-- > 0) {
        size_t group = 0;
        while (group < groups && !share_a_hint(shown[group], &denials[count]))
            group++;
        if (group == MAX_HINTS) {
            left_out++;
            continue;
        }
        more[group] += group < groups;
        groups += group == groups;
        shown[group] = &denials[count];
    }
    if (left_out)
        task_note(task, "%zu earlier denials are not shown.", left_out);
    while (groups-- > 0)
        add_hint(task, shown[groups], more[groups]);
}
