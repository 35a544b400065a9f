/*
 * Claude Code gives the model CLAUDE.md and its kin unasked: the project's with the prompt, and a subdirectory's when a
 * file there is read or written. It follows their symlinks and `@` imports, and a command can make either.
 */
#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/resolve.h"
#include "cli/claude/call.h"
#include "cli/claude/find.h"
#include "cli/claude/word.h"
#include "config/places.h"

#define SPACES " \t\r\n\v\f"

enum { MAX_BYTES = 16 << 20, MAX_FILES = 10000, MAX_NAMES = 100000 };

static const char *const names[] = {
    "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/AGENTS.md", ".claude/rules",
};

struct survey {
    struct call *call;
    const char *start; /* The file that Claude Code finds by its name. */
    string_list files; /* Canonical: that one, and those that it leads to. */
    size_t names;
};

static bool is_in_commands_reach(const struct policy *policy, const char *path)
{
    return path_within(path, policy->workspace) || policy_decide(policy, path).level == LEVEL_WRITE;
}

/* `strict` hides the user's own notes too. Claude Code asks before it imports those. */
static bool is_withheld(const struct policy *policy, const struct resolved *where)
{
    struct verdict verdict = policy_decide(policy, where->path);

    if (rule_is_system(verdict.rule))
        return where->type != FILE_SPECIAL;
    return verdict.level == LEVEL_HIDE && (verdict.rule != policy->root->rule || where->links.count);
}

static int refuse_excess(struct call *call, const char *path)
{
    return call_refuse(call, "Claude Code would load %s, which is too large to check. Remove it.", path);
}

static int add_file(struct survey *survey, const char *path)
{
    struct arena *arena = survey->call->session.arena;

    EACH(file, survey->files)
        if (text_equal(*file, path))
            return 0;
    return string_list_add(arena, &survey->files, arena_strdup(arena, path)) < 0 ? error_no_memory(survey->call->err)
                                                                                 : 0;
}

/* /proc/self is not the same for Claude Code as for the hook. */
static bool passes_proc(const struct resolved *where)
{
    EACH(link, where->links)
        if (path_within(link->path, "/proc"))
            return true;
    return false;
}

static int consider(struct survey *survey, const char *directory, const char *name, bool is_import)
{
    struct call *call = survey->call;
    AUTO_ARENA struct arena arena = { 0 };
    const char *path = *name == '/' ? name : arena_printf(&arena, "%s/%s", directory, name);
    char tidied[PATH_MAX];
    struct resolved where;

    if (!path)
        return error_no_memory(call->err);
    if (++survey->names > MAX_NAMES || survey->files.count > MAX_FILES)
        return refuse_excess(call, survey->start);
    if (call_tidy(path, tidied) < 0)
        return 0;
    if (resolve_path(&arena, "/", tidied, &where) < 0)
        return errno == ELOOP || errno == ENOTDIR || where.name_is_too_long ? 0 : refuse_excess(call, survey->start);
    if (call->written && (is_import ? text_equal : path_within)(call->written, where.path) &&
        add_file(survey, call->written) < 0)
        return -1;
    if (!passes_proc(&where) && (where.type == FILE_ABSENT || (is_import && where.type != FILE_REGULAR)))
        return 0;
    if (!passes_proc(&where) && !is_withheld(call->confinement.policy, &where))
        return add_file(survey, where.path);
    return call_refuse(
        call, "Claude Code would load %s, and with it %s, which is hidden. Remove the symlink or the @ import.",
        survey->start, where.path);
}

/* Markdown decides where the name ends, so each place where it could is tried. */
static int consider_import(struct survey *survey, const char *directory, const char *at)
{
    char name[PATH_MAX];

    for (size_t length = 0; length < sizeof name; name[length++] = *at++) {
        name[length] = '\0';
        if (length && !isalnum((unsigned char)*at) && *at != '/') {
            AUTO_ARENA struct arena arena = { 0 };
            const char *path = places_expand(&arena, name);
            if (path && consider(survey, directory, path, true) < 0)
                return -1;
        }
        if (strchr(SPACES, *at))
            break;
        at += *at == '\\' && at[1];
    }
    return 0;
}

static int consider_text(struct survey *survey, const char *path, const struct text *text)
{
    const char *end = text_string(text) + text->length;
    char directory[PATH_MAX] = "/";

    if (text->failed)
        return error_no_memory(survey->call->err);
    path_copy(directory, path);
    path_pop(directory);
    for (const char *at = text_string(text); (at = memchr(at, '@', (size_t)(end - at))); at++)
        if (consider_import(survey, directory, at + 1) < 0)
            return -1;
    return 0;
}

/* Claude Code drops comments, which can join the halves of a name. */
static void add_without_comments(struct text *out, const struct text *text)
{
    const char *at = text_string(text);
    const char *end = at + text->length;

    for (const char *open, *close; (open = memmem(at, (size_t)(end - at), "<!--", 4)) &&
                                   (close = memmem(open + 4, (size_t)(end - open - 4), "-->", 3));
         at = close + 3)
        text_append(out, at, (size_t)(open - at));
    if (at != text_string(text))
        text_append(out, at, (size_t)(end - at));
}

static int consider_imports(struct survey *survey, const char *path)
{
    struct call *call = survey->call;
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_TEXT struct text text = { 0 };
    AUTO_TEXT struct text bare = { 0 };
    char *bytes = NULL;

    ssize_t length = fd_load(&arena, AT_FDCWD, path, MAX_BYTES, &bytes);
    if (length < 0 && errno == EFBIG)
        return refuse_excess(call, path);
    if (!call->written || !text_equal(path, call->written))
        text_append(&text, length > 0 ? bytes : "", length > 0 ? (size_t)length : 0);
    else if ((length > 0 && strlen(bytes) != (size_t)length) ||
             !change_add_result(call, length > 0 ? bytes : "", &text))
        return call_refuse(call,
                           "Claude Code loads %s by itself, and this change to it cannot be checked. "
                           "Give the old text exactly, or write the whole file.",
                           path);
    add_without_comments(&bare, &text);
    return consider_text(survey, path, &text) < 0 ? -1 : consider_text(survey, path, &bare);
}

static int consider_entries(struct survey *survey, const char *directory)
{
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, directory);
    while (dir_next(&dir))
        if (consider(survey, directory, dir.name, false) < 0)
            return -1;
    return 0;
}

static int judge_with_imports(struct call *call, const char *directory, const char *name)
{
    struct survey survey = { .call = call, .start = arena_printf(call->session.arena, "%s/%s", directory, name) };

    if (!survey.start)
        return error_no_memory(call->err);
    if (consider(&survey, directory, name, false) < 0)
        return -1;
    for (size_t i = 0; i < survey.files.count; i++) {
        const char *file = survey.files.items[i];
        if ((file_type_at(AT_FDCWD, file) == FILE_DIRECTORY ? consider_entries : consider_imports)(&survey, file) < 0)
            return -1;
    }
    return 0;
}

static int judge_directory(struct call *call, const char *directory)
{
    string_list skills = { 0 };

    EACH(judged, call->judged_directories)
        if (text_equal(*judged, directory))
            return 0;
    if (string_list_add(call->session.arena, &call->judged_directories, directory) < 0)
        return error_no_memory(call->err);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (judge_with_imports(call, directory, names[i]) < 0)
            return -1;
    /* The model is shown each skill's first line. */
    if (find_matches(call->session.arena, directory, ".claude/skills/*/SKILL.md", &skills) < 0)
        return error_from_errno(call->err, CORDON_E_PATH, "cannot check the skills of %s", directory);
    EACH(skill, skills)
        if (consider(&(struct survey){ .call = call, .start = *skill }, "/", *skill, false) < 0)
            return -1;
    return 0;
}

int instructions_judge_above(struct call *call, const char *path)
{
    const struct policy *policy = call->confinement.policy;
    char directory[PATH_MAX] = "/";
    struct resolved where;

    if (policy->mode == MODE_FULL_ACCESS)
        return 0;
    if (call_tidy(path, directory) < 0)
        return error_from_errno(call->err, CORDON_E_PATH, "cannot resolve %s", path);
    for (path_pop(directory); directory[1]; path_pop(directory)) {
        if (resolve_path(call->session.arena, "/", directory, &where) < 0)
            return error_from_errno(call->err, CORDON_E_PATH, "cannot resolve %s", directory);
        if (is_in_commands_reach(policy, where.path) && judge_directory(call, where.path) < 0)
            return -1;
    }
    return 0;
}

int instructions_judge_project(struct call *call)
{
    char inside[PATH_MAX];

    /* No command has run in such a workspace, and the user may only want to talk. */
    if (call_prepare(call) < 0)
        return call->err->code == CORDON_E_WORKSPACE_WIDE ? 0 : -1;
    if (path_join(inside, call->confinement.policy->workspace, names[0]) < 0)
        return error_from_errno(call->err, CORDON_E_PATH, "cannot look into the workspace");
    return instructions_judge_above(call, inside);
}

static int judge_word(struct call *call, const char *word)
{
    struct arena *arena = call->session.arena;
    const char *path = places_expand(arena, word);
    char tidied[PATH_MAX];

    path = path && *path != '/' ? arena_printf(arena, "%s/%s", call->cwd, path) : path;
    if (!path || call_tidy(path, tidied) < 0)
        return 0;
    enum file_type type = file_type_at(AT_FDCWD, tidied);
    if (type != FILE_REGULAR && type != FILE_SYMLINK)
        return 0;
    return call_prepare(call) < 0 ? -1 : instructions_judge_above(call, tidied);
}

/* Claude Code counts `cat FILE` and the like as reading it, if the command does nothing else and expands nothing. */
int instructions_judge_command(struct call *call, const char *command)
{
    /* The way out of a refusal. */
    if (text_starts_with(command, "rm ") && !strpbrk(command, ";&|\n"))
        return 0;
    while (*command) {
        command += *command == '#' ? strcspn(command, "\n") : 0;
        const char *word = word_read_literal(call->session.arena, &command);
        if (word && judge_word(call, word) < 0)
            return -1;
    }
    return 0;
}
