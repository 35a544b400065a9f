/* Applies the policy to the tools that Claude Code runs in its own process. */
#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "cli/claude/call.h"
#include "cli/claude/directories.h"
#include "cli/claude/notes.h"
#include "policy/grant.h"

struct path_field {
    const char *tool;
    const char *key;
    enum level wanted;
};

static const struct path_field required[] = {
    { "Read", "file_path", LEVEL_READ },
    { "Write", "file_path", LEVEL_WRITE },
    { "Edit", "file_path", LEVEL_WRITE },
    { "MultiEdit", "file_path", LEVEL_WRITE },
    { "NotebookRead", "notebook_path", LEVEL_READ },
    { "NotebookEdit", "notebook_path", LEVEL_WRITE },
    { "LS", "path", LEVEL_READ },
};

/* The first that fits decides. A tool that is not known may write the file that it names. */
static const struct path_field optional[] = {
    { "Artifact", "file_path", LEVEL_READ }, { NULL, "file_path", LEVEL_WRITE }, { NULL, "notebook_path", LEVEL_WRITE },
    { NULL, "out_dir", LEVEL_WRITE },        { NULL, "file_paths", LEVEL_READ }, { NULL, "filePath", LEVEL_READ },
    { NULL, "local_path", LEVEL_READ },      { NULL, "scriptPath", LEVEL_READ },
};

/* Plan mode, memory and long results need these files of the configuration directory. None is ever run. */
static const struct {
    const char *pattern;
    enum level level;
} own_files[] = {
    { "/plans/*.md", LEVEL_WRITE },
    { "/projects/*/memory/*.md", LEVEL_WRITE },
    { "/projects/*/*/tool-results/*", LEVEL_READ },
};

static bool is_own_file(struct arena *arena, const char *path, enum level wanted)
{
    const char *config = directory_of_config(arena);

    for (size_t i = 0; config && path_within(path, config) && i < COUNT_OF(own_files); i++)
        if (own_files[i].level >= wanted && fnmatch(own_files[i].pattern, path + strlen(config), FNM_PATHNAME) == 0)
            return true;
    return false;
}

int file_tools_judge_path(struct call *call, const char *path, enum level wanted)
{
    const struct policy *policy = call->confinement.policy;
    struct verdict verdict = policy_decide(policy, path);
    char grant[PATH_MAX];

    /* A command has its own /proc, terminals and shared memory, where Claude Code would reach the host's. */
    if (rule_is_system(verdict.rule))
        return call_refuse(call, "%s is in /dev or /proc, which only commands can use.", path);
    if (verdict.level >= wanted || (is_own_file(policy->arena, path, wanted) && !policy_users_denial(policy, path)))
        return 0;

    struct denial denial = {
        .op = wanted == LEVEL_WRITE ? DENIED_WRITE : DENIED_READ,
        .path = path,
        .rule_name = verdict.rule->source,
        .grant = grant_for(policy, path, verdict.rule, grant) ? grant : NULL,
    };
    notes_add_denials(&call->refusal, &call->confinement, &(denial_list){ &denial, 1, 1 });
    return -1;
}

/* Claude Code loads what the directories above the file hold for it. */
static int judge_way(struct call *call, const char *path)
{
    return instructions_judge_above(call, path) < 0 ? -1 : skills_note_above(call, path);
}

static int judge_value(struct call *call, const struct path_field *field, const json_t *value)
{
    const char *typed = value_string(value);
    const char *spelt;
    const char *path;

    if (!typed)
        return call_refuse(call, "\"%s\" must be a path.", field->key);
    if (call_prepare(call) < 0 || call_resolve(call, typed, &path) < 0 ||
        file_tools_judge_path(call, path, field->wanted) < 0 || call_spell_out(call, typed, &spelt) < 0)
        return -1;
    call->written = field->wanted == LEVEL_WRITE ? path : NULL;
    return judge_way(call, spelt) < 0 ? -1 : judge_way(call, path);
}

static int judge_optional(struct call *call, const char *key, const json_t *value)
{
    for (const struct path_field *field = optional; field < optional + COUNT_OF(optional); field++) {
        if (!text_equal(field->key, key) || (field->tool && !text_equal(field->tool, call->tool)))
            continue;
        for (size_t i = 0; i < json_array_size(value); i++)
            if (judge_value(call, field, json_array_get(value, i)) < 0)
                return -1;
        return json_is_array(value) || json_is_null(value) ? 0 : judge_value(call, field, value);
    }
    return 0;
}

static const struct path_field *required_by(const char *tool)
{
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (text_equal(tool, required[i].tool))
            return &required[i];
    return NULL;
}

bool file_tools_include(const char *tool)
{
    return required_by(tool) || text_equal(tool, "Grep") || text_equal(tool, "Glob");
}

int file_tools_judge(struct call *call)
{
    const struct path_field *field = required_by(call->tool);
    const char *key;
    json_t *value;

    if (field)
        return judge_value(call, field, json_object_get(call->input, field->key));
    if (text_equal(call->tool, "Grep"))
        return search_judge_grep(call);
    if (text_equal(call->tool, "Glob"))
        return search_judge_glob(call);
    json_object_foreach(call->input, key, value)
        if (judge_optional(call, key, value) < 0)
            return -1;
    return 0;
}
