/* Follows the Include lines of ssh's configuration. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "config/builder.h"
#include "config/places.h"
#include "config/ssh/ssh.h"

enum { MAX_BYTES = 1 << 20, MAX_FILES = 256 };

struct walk {
    struct builder *builder;
    const char *base; /* Where a relative path starts. */
    const char *store;
    unsigned files; /* Counting them also ends a loop. */
};

/* Ends the next word, which may be quoted, in place. */
static char *next_word(char **cursor)
{
    char *word = *cursor + strspn(*cursor, " \t\r=");
    bool is_quoted = *word == '"' || *word == '\'';
    char *end = is_quoted ? strchrnul(word + 1, *word) : word + strcspn(word, " \t\r");

    if (!*word || *word == '#')
        return NULL;
    *cursor = end + (*end != '\0');
    *end = '\0';
    return word + is_quoted;
}

static int add_matches(struct walk *walk, const char *word, string_list *out)
{
    struct arena *arena = walk->builder->arena;
    const char *anchored = places_anchor(arena, walk->base, word);
    const char *pattern = anchored ? places_expand(arena, anchored) : NULL;
    glob_t found;
    int result = 0;

    if (!pattern || glob(pattern, 0, NULL, &found) != 0)
        return 0;
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        result = builder_remember(walk->builder, out, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return result;
}

/* Returns 1, with the files that it names, for an Include line; 0 for any other, and for one that only ssh can expand.
 */
static int read_include(struct walk *walk, char *line, string_list *out)
{
    static const char keyword[] = "include";
    char *rest = line + strspn(line, " \t");

    if (strncasecmp(rest, keyword, strlen(keyword)) != 0 || !strspn(rest + strlen(keyword), " \t=") ||
        strpbrk(rest, "%$\\"))
        return 0;
    rest += strlen(keyword);
    for (const char *word; (word = next_word(&rest));)
        if (add_matches(walk, word, out) < 0)
            return -1;
    return 1;
}

static bool load(struct walk *walk, const char *path, char **out)
{
    return walk->files++ < MAX_FILES && fd_load(walk->builder->arena, AT_FDCWD, path, MAX_BYTES, out) >= 0;
}

/* A copy must show nothing new, and must not pass for trusted where ssh would have refused the original. */
static bool may_copy(const struct builder *builder, const struct resolved *where)
{
    struct stat status;

    return where->type == FILE_REGULAR && !builder_planted_link(builder, where) &&
           !policy_is_plantable(builder->policy, where->path) && stat(where->path, &status) == 0 &&
           status.st_uid == 0 && geteuid() != 0 && (status.st_mode & (S_IROTH | S_IWGRP | S_IWOTH)) == S_IROTH;
}

static const char *copy(struct walk *walk, const char *path, bool is_wanted);

static int copy_line(struct walk *walk, char *line, struct text *out)
{
    string_list included = { 0 };
    int is_include = read_include(walk, line, &included);

    if (!is_include)
        text_printf(out, "%s\n", line);
    EACH(path, included) {
        const char *include = copy(walk, *path, false);
        if (!include)
            return -1;
        text_add(out, include);
    }
    return is_include < 0 ? -1 : 0;
}

/* Each file stays a file, since a Host block ends where its file does. */
static const char *copy(struct walk *walk, const char *path, bool is_wanted)
{
    struct builder *builder = walk->builder;
    AUTO_TEXT struct text copied = { 0 };
    struct resolved where;
    char *content;

    if (builder_try_resolve(builder, "/", path, &where) < 0 || where.type == FILE_ABSENT ||
        policy_decide(builder->policy, where.path).level == LEVEL_HIDE)
        return "";
    if (!(is_wanted || may_copy(builder, &where)) || !load(walk, where.path, &content))
        return arena_printf(builder->arena, "Include \"%s\"\n", path);
    for (char *line; (line = strsep(&content, "\n"));)
        if (copy_line(walk, line, &copied) < 0)
            return NULL;
    const char *name = ssh_stored_name(builder->arena, walk->store, "copies", text_string(&copied));
    if (copied.failed || ssh_store(name, text_string(&copied), 0600) < 0)
        return NULL;
    return arena_printf(builder->arena, "Include \"%s\"\n", name);
}

/* The system's own file is always copied: its relative paths would otherwise start at ~/.ssh. */
const char *ssh_copy_config(struct builder *builder, const char *store, const char *path, const char *base)
{
    return copy(&(struct walk){ builder, base, store, 0 }, path, text_equal(path_basename(path), "ssh_config"));
}

static int show(struct walk *walk, const char *path)
{
    struct builder *builder = walk->builder;
    string_list included = { 0 };
    struct resolved where;
    char *content;

    /* A command could have written what is plantable, and named any file in it. */
    if (builder_try_resolve(builder, "/", path, &where) < 0 || where.type != FILE_REGULAR ||
        builder_planted_link(builder, &where) || policy_is_plantable(builder->policy, where.path) ||
        policy_users_denial(builder->policy, where.path) || !load(walk, where.path, &content) ||
        strstr(content, "PRIVATE KEY"))
        return 0;
    struct verdict verdict = policy_decide(builder->policy, where.path);
    if (verdict.level == LEVEL_WRITE || (verdict.level == LEVEL_HIDE && !path_within(where.path, walk->base)))
        return 0;
    if (builder_show_links(builder, &where) < 0 ||
        (verdict.level == LEVEL_HIDE &&
         builder_add(builder, &where, (struct rule){ .level = LEVEL_READ, .source = "public ssh file" }) < 0))
        return -1;
    for (char *line; (line = strsep(&content, "\n"));)
        if (read_include(walk, line, &included) < 0)
            return -1;
    EACH(other, included)
        if (show(walk, *other) < 0)
            return -1;
    return 0;
}

int ssh_show_includes(struct builder *builder, const char *path, const char *directory)
{
    return show(&(struct walk){ builder, directory, NULL, 0 }, path);
}
