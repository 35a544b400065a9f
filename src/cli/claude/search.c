/* Grep and Glob walk a tree outside the sandbox, so what is hidden beneath their start matters too. */
#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "base/path.h"
#include "cli/claude/call.h"
#include "cli/claude/notes.h"

/* They all become arguments of one ripgrep. */
enum { MAX_EXCLUSION_BYTES = 32 * 1024 };

static int optional_string(struct call *call, const char *key, const char **out)
{
    const json_t *value = json_object_get(call->input, key);

    *out = value && !json_is_null(value) ? value_string(value) : "";
    return *out ? 0 : call_refuse(call, "\"%s\" must be a string.", key);
}

static int judge_start(struct call *call, const char *typed, const char **out)
{
    if (call_prepare(call) < 0 || call_resolve(call, *typed ? typed : ".", out) < 0)
        return -1;
    if (!(*out)[1] && call->confinement.policy->mode != MODE_FULL_ACCESS)
        return call_refuse(call, "a search of / would enter /proc. Give a narrower path.");
    return file_tools_judge_path(call, *out, LEVEL_READ);
}

/* A pattern has a rule for each file that it matches now. */
static bool hides_beneath(const struct policy *policy, const struct rule *rule, const char *start)
{
    return !rule->pattern && rule->level == LEVEL_HIDE && rule->type != FILE_ABSENT && path_within(rule->path, start) &&
           policy_decide(policy, rule->path).level == LEVEL_HIDE;
}

/*
 * Claude Code splits the list at spaces and commas, and where it anchors a glob is its own affair. So the glob is
 * loose: it may leave out a namesake too.
 */
static void add_exclusion(struct text *globs, const char *relative)
{
    text_add(globs, " !**/");
    for (const char *at = relative + strspn(relative, "/"); *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("/._-", *at))
            text_append(globs, at, 1);
        else if (!globs->failed && globs->bytes[globs->length - 1] != '*')
            text_add(globs, "*");
    }
}

/* In ripgrep the last glob that matches wins, so none of the model's can bring a file back. */
int search_judge_grep(struct call *call)
{
    AUTO_TEXT struct text globs = { 0 };
    const char *typed;
    const char *given;
    const char *start;

    if (optional_string(call, "path", &typed) < 0 || optional_string(call, "glob", &given) < 0 ||
        judge_start(call, typed, &start) < 0)
        return -1;
    const struct policy *policy = call->confinement.policy;
    text_add(&globs, given);
    EACH(rule, policy->rules)
        if (hides_beneath(policy, *rule, start))
            add_exclusion(&globs, (*rule)->path + strlen(start));
    if (globs.failed)
        return error_no_memory(call->err);
    if (globs.length == strlen(given))
        return 0;
    if (globs.length > MAX_EXCLUSION_BYTES)
        return call_refuse(call, "%s holds too many hidden files. Give a narrower path, or run grep with Bash.", start);
    call_change_input(call, "glob", &globs);
    notes_add(&call->context, "hidden files in %s were left out of this search.", start);
    return 0;
}

/* An absolute pattern takes the place of the path, up to the directory of its first wildcard. */
static const char *start_of_pattern(struct arena *arena, const char *pattern)
{
    size_t length = strcspn(pattern, "*?[{");

    while (length > 0 && pattern[length - 1] != '/')
        length--;
    return arena_strndup(arena, pattern, length);
}

/* A command sees the name of a hidden file too, but not the names in a hidden directory. Glob can leave nothing out. */
static int judge_listing(struct call *call, const char *typed)
{
    const char *start;

    if (!typed)
        return error_no_memory(call->err);
    if (judge_start(call, typed, &start) < 0)
        return -1;
    EACH(rule, call->confinement.policy->rules)
        if ((*rule)->type == FILE_DIRECTORY && hides_beneath(call->confinement.policy, *rule, start))
            return call_refuse(call, "%s holds the hidden directory %s. Give a narrower path, or run find with Bash.",
                               start, (*rule)->path);
    return 0;
}

int search_judge_glob(struct call *call)
{
    struct arena *arena = call->session.arena;
    const char *typed;
    const char *pattern;

    if (optional_string(call, "path", &typed) < 0 || optional_string(call, "pattern", &pattern) < 0)
        return -1;
    if (strstr(pattern, "../"))
        return call_refuse(call, "a pattern may not have `..`. Give the directory as \"path\".");
    if (*pattern == '/')
        return judge_listing(call, start_of_pattern(arena, pattern));
    if (text_starts_with(pattern, "~/") && judge_listing(call, start_of_pattern(arena, pattern)) < 0)
        return -1;
    return judge_listing(call, typed);
}
