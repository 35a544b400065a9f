/* Moves the index and then the branch to an apply's commit, and back. */
#include <string.h>

#include "checkout/entries.h"
#include "checkout/git.h"
#include "checkout/journal.h"

struct pair {
    const char *before, *after;
};

static int split(struct checkout *checkout, const struct fact *fact, struct pair *out)
{
    size_t length = strcspn(fact->text, ",");

    *out = (struct pair){ arena_strndup(checkout->arena, fact->text, length), fact->text + length + 1 };
    return out->before ? 0 : error_no_memory(checkout->err);
}

struct move {
    const char *reference;
    struct pair commits;
    const char *now;
};

/* Gives 0 if the journal has no commit. */
static int find_move(struct checkout *checkout, const fact_list *journal, struct move *out)
{
    EACH(fact, *journal) {
        if (fact->kind != FACT_COMMIT)
            continue;
        out->reference = fact->path;
        out->now = git_line(checkout, (struct git_call){ GIT_WORDS("rev-parse", "--quiet", "--verify", fact->path),
                                                         .highest_status = 1 });
        return !out->now || split(checkout, fact, &out->commits) < 0 ? -1 : 1;
    }
    return 0;
}

/* Only entries that are as the journal expects are changed. `result`, if given, gets the others and nothing changes. */
static int move_index(struct checkout *checkout, const fact_list *journal, const struct move *move, bool is_back,
                      struct checkout_result *result)
{
    AUTO_TEXT struct text updates = { 0 };
    fact_list index = { 0 };
    struct pair entry;

    if (entries_of_index(checkout, NULL, &index) < 0)
        return -1;
    EACH(fact, *journal) {
        if (fact->kind != FACT_INDEX)
            continue;
        if (split(checkout, fact, &entry) < 0)
            return -1;
        const char *now = entries_find(&index, fact->path);
        const char *next = is_back ? entry.before : entry.after;
        if (!text_equal(now, is_back ? entry.after : entry.before)) {
            if (result && !text_equal(now, entry.before) &&
                result_add_conflict(checkout, result, fact->path, "staged since the apply") < 0)
                return -1;
            continue;
        }
        int is_marked = result ? 0 : entries_update_marked(checkout, &index, fact->path, next);
        if (is_marked < 0)
            return -1;
        if (!is_marked)
            entries_add_update(&updates, fact->path, next, strlen(move->commits.after));
    }
    return result ? 0 : entries_update(checkout, NULL, &updates);
}

int refs_advance(struct checkout *checkout, const fact_list *journal)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0 || move_index(checkout, journal, &move, false, NULL) < 0)
        return found ? -1 : 0;
    return git_run(checkout, &(struct git_call){ GIT_WORDS("update-ref", "-m", "cordon checkout apply", move.reference,
                                                           move.commits.after, move.commits.before) });
}

int refs_have_advanced(struct checkout *checkout, const fact_list *journal)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0 || !*move.now)
        return found < 0 ? -1 : 0;
    int status =
        git_run(checkout, &(struct git_call){ GIT_WORDS("merge-base", "--is-ancestor", move.commits.after, move.now),
                                              .highest_status = GIT_FATAL });
    return status < 0 ? -1 : status == 0;
}

int refs_take_back(struct checkout *checkout, const fact_list *journal)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0)
        return found;
    const struct pair *commits = &move.commits;
    struct git_call resetting = { GIT_WORDS("update-ref", "-m", "cordon checkout undo", move.reference, commits->before,
                                            commits->after) };
    struct git_call deleting = { GIT_WORDS("update-ref", "-d", move.reference, commits->after) };
    if (move_index(checkout, journal, &move, true, NULL) < 0)
        return -1;
    return text_equal(move.now, commits->after) ? git_run(checkout, *commits->before ? &resetting : &deleting) : 0;
}

static int is_checked_out(struct checkout *checkout, const struct move *move)
{
    const char *current = git_current_reference(checkout);
    return current ? text_equal(current, move->reference) : -1;
}

/* On another branch, or at another commit, the index is the user's. */
int refs_undo(struct checkout *checkout, const fact_list *journal, bool has_changed_files)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0)
        return found < 0 ? -1 : 1;
    bool is_back = text_equal(move.now, move.commits.before);
    if (is_back || text_equal(move.now, move.commits.after)) {
        int is_current = is_checked_out(checkout, &move);
        return is_current < 0 || (is_current && refs_take_back(checkout, journal) < 0) ? -1 : is_current || is_back;
    }
    int is_built_on = refs_have_advanced(checkout, journal);
    return is_built_on < 0 ? -1 : !is_built_on && has_changed_files;
}

int refs_restore(struct checkout *checkout, const fact_list *journal)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0 || !text_equal(move.now, move.commits.after))
        return found < 0 ? -1 : 0;
    int is_current = is_checked_out(checkout, &move);
    return is_current <= 0 ? is_current : move_index(checkout, journal, &move, false, NULL);
}

int refs_check(struct checkout *checkout, const fact_list *journal, struct checkout_result *result)
{
    struct move move;
    int found = find_move(checkout, journal, &move);

    if (found <= 0)
        return found;
    int is_current = is_checked_out(checkout, &move);
    if (is_current < 0)
        return -1;
    if (!is_current)
        return result_add_conflict(checkout, result, move.reference,
                                   "the apply committed there, and it is no longer checked out");
    if (!text_equal(move.now, move.commits.after) && !text_equal(move.now, move.commits.before))
        return result_add_conflict(checkout, result, move.reference, "it has moved since the apply; use git revert");
    return move_index(checkout, journal, &move, true, result);
}
