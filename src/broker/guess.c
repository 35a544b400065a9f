/* Denials guessed from a failed command's messages. */
#include "broker/guess.h"

#include <string.h>

#include "base/resolve.h"
#include "policy/grant.h"

enum { MAX_GUESSES = 16, MAX_WORDS = 256 };
enum meaning { REFUSAL, ABSENCE, NO_NETWORK };

static const struct phrase {
    const char *text;
    enum meaning meaning;
} phrases[] = {
    { "Permission denied", REFUSAL },
    { "Read-only file system", REFUSAL },
    { "Operation not permitted", REFUSAL },
    { "No such file or directory", ABSENCE },
    { "Network is unreachable", NO_NETWORK },
    { "Could not resolve host", NO_NETWORK },
    { "Temporary failure in name resolution", NO_NETWORK },
};

static const struct phrase *find_phrase(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcasestr(text, phrases[i].text))
            return &phrases[i];
    return NULL;
}

bool guess_is_possible(const char *errors)
{
    return find_phrase(errors);
}

/* The last quoted part, as in "touch: cannot touch 'x': …". It cuts the line short. */
static char *quoted_in(char *line)
{
    static const char *const pairs[][2] = { { "'", "'" }, { "‘", "’" }, { "\"", "\"" } };

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char *found = NULL;
        for (char *open, *close;
             (open = strstr(line, pairs[i][0])) && (close = strstr(open + strlen(pairs[i][0]), pairs[i][1]));) {
            *close = '\0';
            found = open + strlen(pairs[i][0]);
            line = close + strlen(pairs[i][1]);
        }
        if (found)
            return found;
    }
    return NULL;
}

/* The field before the phrase, as in "cat: x: …" and "sh: 1: cannot create /x: …". */
static char *field_before(char *line, const struct phrase *phrase)
{
    char *end = strcasestr(line, phrase->text);
    char *start = NULL;

    if (!end || end - line < 2 || !text_starts_with(end - 2, ": "))
        return NULL;
    end[-2] = '\0';
    for (char *colon = line; (colon = strstr(colon, ": ")); colon += 2)
        start = colon + 2;
    char *absolute = strstr(start ? start : line, " /");
    return *line == '/' && !start ? line : absolute && (!start || *start != '/') ? absolute + 1 : start;
}

/* Returns whether the path is hidden, and so could have been read outside. */
static bool describe(const struct policy *policy, const struct resolved *where, struct denial *out)
{
    struct verdict verdict = policy_decide(policy, where->path);
    char grant[PATH_MAX];

    out->op = verdict.level == LEVEL_HIDE ? DENIED_READ : DENIED_WRITE;
    out->path = where->path;
    out->rule_name = verdict.rule->source;
    out->grant = grant_for(policy, where->path, verdict.rule, grant) ? arena_strdup(policy->arena, grant) : NULL;
    return verdict.level == LEVEL_HIDE && !rule_is_system(verdict.rule) && where->type != FILE_ABSENT;
}

static bool guess(const struct policy *policy, char *line, bool with_changes, struct denial *out)
{
    const struct phrase *phrase = find_phrase(line);
    struct resolved where;

    if (!phrase)
        return false;
    *out = (struct denial){ .op = phrase->meaning == NO_NETWORK ? DENIED_CONNECT : DENIED_WRITE,
                            .detail = "guessed from the command's own message" };
    if (phrase->meaning == NO_NETWORK)
        return with_changes && !policy->network;

    const char *named = quoted_in(line);
    named = named ? named : field_before(line, phrase);
    if (!named || resolve_path(policy->arena, policy->cwd, named, &where) < 0)
        return with_changes && phrase->meaning == REFUSAL;

    return describe(policy, &where, out) ||
           (with_changes && phrase->meaning == REFUSAL && policy_decide(policy, where.path).level == LEVEL_READ);
}

static bool is_listed(const denial_list *list, const struct denial *denial)
{
    EACH(other, *list)
        if (other->path && denial->path ? text_equal(other->path, denial->path)
                                        : other->op == denial->op && !other->path && !denial->path)
            return true;
    return false;
}

void guess_denials(const struct policy *policy, const char *errors, bool with_changes, denial_list *out)
{
    char *rest = arena_strdup(policy->arena, errors);
    struct denial denial;
    struct denial *added;
    int count = 0;

    for (char *line; count < MAX_GUESSES && (line = strsep(&rest, "\n"));) {
        if (guess(policy, line, with_changes, &denial) && !is_listed(out, &denial) &&
            (added = LIST_ADD(policy->arena, *out))) {
            *added = denial;
            count++;
        }
    }
}

static const char *after_home(const char *word)
{
    static const char *const spellings[] = { "~/", "$HOME/", "${HOME}/" };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_starts_with(word, spellings[i]))
            return word + strlen(spellings[i]);
    return NULL;
}

void guess_hidden_reads(const struct policy *policy, const char *text, denial_list *out)
{
    char *rest = arena_strdup(policy->arena, text);
    int words = 0;
    int count = 0;

    for (char *word; words < MAX_WORDS && count < MAX_GUESSES && (word = strsep(&rest, " \t\r\n'\"`:;,=<>|&()"));) {
        const char *in_home = policy->homes.count ? after_home(word) : NULL;
        struct denial denial = { .detail = "named by the command" };
        struct denial *added;
        struct resolved where;

        /* Other words are too often not meant as paths. */
        if (!strpbrk(word, "/.") || !word[strspn(word, "/.")])
            continue;
        words++;
        if (resolve_path(policy->arena, in_home ? policy->homes.items[0] : policy->cwd, in_home ? in_home : word,
                         &where) == 0 &&
            describe(policy, &where, &denial) && !is_listed(out, &denial) && (added = LIST_ADD(policy->arena, *out))) {
            *added = denial;
            count++;
        }
    }
}
