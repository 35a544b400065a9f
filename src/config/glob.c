/* Finds the files that match patterns. */
#include "config/glob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/dir.h"
#include "base/doubt.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/pattern.h"

/* Links that lead back make the walk grow exponentially with the pattern's length. */
enum { MAX_VISITS_BEHIND_LINKS = 100000 };

/* How far one pattern has come: `rest` is at the component that the next name must match. */
struct state {
    const char *rest;
    size_t length;
    const void *owner;
};

typedef LIST_OF(struct state) state_set;

struct visit {
    const char *path;
    state_set states;
    bool is_behind_link;
};

struct walk {
    struct arena *arena; /* For results. */
    struct arena scratch;
    LIST_OF(struct visit) pending; /* A list rather than recursion, since the tree's depth is an attacker's choice. */
    state_set next;
    glob_matches *matches;
    size_t visits_behind_links;
};

static int add_match(struct walk *walk, const char *directory, const char *name, const void *owner)
{
    struct glob_match *match = LIST_ADD(walk->arena, *walk->matches);

    if (!match)
        return -1;
    *match = (struct glob_match){ arena_printf(walk->arena, "%s/%s", directory, name ? name : "."), owner, !name };
    return match->path ? 0 : -1;
}

/* `**` may match nothing, so the state after it is entered too. */
static int enter(struct walk *walk, const char *rest, const void *owner)
{
    size_t length = path_component(&rest);

    /* One pattern's states stand together. */
    for (size_t i = walk->next.count; i > 0 && walk->next.items[i - 1].owner == owner; i--)
        if (walk->next.items[i - 1].rest == rest)
            return 0;
    struct state *state = LIST_ADD(&walk->scratch, walk->next);
    if (!state)
        return -1;
    *state = (struct state){ rest, length, owner };
    return pattern_is_recursive(rest, length) ? enter(walk, rest + length, owner) : 0;
}

static int schedule(struct walk *walk, const char *path, const state_set *parent, bool is_behind_link)
{
    size_t bytes = walk->next.count * sizeof(struct state);
    struct visit *visit = path ? LIST_ADD(&walk->scratch, walk->pending) : NULL;

    if (!visit)
        return -1;
    visit->path = path;
    visit->is_behind_link = is_behind_link;
    visit->states.count = walk->next.count;
    if (parent && parent->count == walk->next.count && memcmp(parent->items, walk->next.items, bytes) == 0) {
        visit->states.items = parent->items;
        return 0;
    }
    visit->states.items = arena_alloc(&walk->scratch, bytes);
    return visit->states.items && memcpy(visit->states.items, walk->next.items, bytes) ? 0 : -1;
}

static int try_entry(struct walk *walk, const struct visit *visit, const char *name, enum file_type type)
{
    size_t name_length = strlen(name);

    walk->next.count = 0;
    EACH(state, visit->states) {
        const char *after = state->rest + state->length;
        int result = 0;
        if (pattern_is_recursive(state->rest, state->length))
            result = type == FILE_DIRECTORY ? enter(walk, state->rest, state->owner) : 0;
        else if (!pattern_match_name(state->rest, state->length, name, name_length))
            continue;
        else if (!path_component(&after))
            result = add_match(walk, visit->path, name, state->owner);
        else if (type == FILE_DIRECTORY || type == FILE_SYMLINK)
            result = enter(walk, after, state->owner);
        if (result < 0)
            return -1;
    }
    if (!walk->next.count)
        return 0;
    bool is_behind_link = visit->is_behind_link || type == FILE_SYMLINK;
    if (is_behind_link && ++walk->visits_behind_links > MAX_VISITS_BEHIND_LINKS) {
        errno = ELOOP;
        return -1;
    }
    return schedule(walk, arena_printf(&walk->scratch, "%s/%s", visit->path, name), &visit->states, is_behind_link);
}

static int give_up_on(struct walk *walk, const struct visit *visit, int reason)
{
    if (reason == ENOENT || reason == ENOTDIR || reason == ELOOP)
        return 0;
    errno = reason;
    if (reason == ENOMEM || reason == EMFILE || reason == ENFILE)
        return -1;
    EACH(state, visit->states) {
        bool is_repeat = state > visit->states.items && state[-1].owner == state->owner;
        if (!is_repeat && add_match(walk, visit->path, NULL, state->owner) < 0)
            return -1;
    }
    return 0;
}

static bool needs_listing(const struct visit *visit)
{
    EACH(state, visit->states)
        if (state->length > NAME_MAX || pattern_has_wildcard(state->rest, state->length))
            return true;
    return false;
}

static int look_up_names(struct walk *walk, const struct visit *visit)
{
    EACH(state, visit->states) {
        char name[NAME_MAX + 1];
        char path[PATH_MAX];
        *(char *)mempcpy(name, state->rest, state->length) = '\0';
        pattern_unescape(name);

        struct visit alone = { visit->path, { .items = state, .count = 1 }, visit->is_behind_link };
        enum file_type type = path_join(path, visit->path, name) < 0 ? FILE_ABSENT : file_type_at(AT_FDCWD, path);
        if ((type == FILE_ABSENT ? give_up_on(walk, &alone, errno) : try_entry(walk, &alone, name, type)) < 0)
            return -1;
    }
    return 0;
}

static int list_names(struct walk *walk, const struct visit *visit)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    char path[PATH_MAX];

    /* Leaving room for any name keeps every match within PATH_MAX. */
    if (strlen(visit->path) + NAME_MAX + 4 >= PATH_MAX)
        return give_up_on(walk, visit, ENAMETOOLONG);
    stpcpy(stpcpy(path, visit->path), "/.");
    dir_open(&dir, AT_FDCWD, path);
    while (dir_next(&dir))
        if (try_entry(walk, visit, dir.name, dir.type) < 0)
            return -1;
    return dir.error ? give_up_on(walk, visit, dir.error) : 0;
}

static int compare_bases(const void *left, const void *right)
{
    const struct glob_pattern *one = *(const struct glob_pattern *const *)left;
    const struct glob_pattern *other = *(const struct glob_pattern *const *)right;
    int order = strcmp(one->base, other->base);

    return order ? order : (one > other) - (one < other);
}

/* Patterns with the same base share one walk. */
static int schedule_bases(struct walk *walk, const glob_patterns *patterns)
{
    size_t count = patterns->count;

    if (!count)
        return 0;
    const struct glob_pattern **sorted = arena_alloc(&walk->scratch, count * sizeof(struct glob_pattern *));
    if (!sorted)
        return -1;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &patterns->items[i];
    qsort(sorted, count, sizeof(struct glob_pattern *), compare_bases);
    for (size_t i = 0; i < count;) {
        const char *base = sorted[i]->base;
        for (walk->next.count = 0; i < count && text_equal(sorted[i]->base, base); i++)
            if (enter(walk, sorted[i]->pattern, sorted[i]->owner) < 0)
                return -1;
        if (schedule(walk, base, NULL, false) < 0)
            return -1;
    }
    return 0;
}

int glob_find(struct arena *arena, const glob_patterns *patterns, glob_matches *out)
{
    struct walk walk = { .arena = arena, .matches = out };
    unsigned doubts = doubt_count();
    int result = schedule_bases(&walk, patterns);

    while (result == 0 && walk.pending.count) {
        struct visit visit = walk.pending.items[--walk.pending.count];
        result = needs_listing(&visit) ? list_names(&walk, &visit) : look_up_names(&walk, &visit);
    }
    doubt_dismiss(doubts); /* What could not be searched is among the matches. */
    arena_free(&walk.scratch);
    return result;
}
