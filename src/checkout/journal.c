/* Carries a journal out, and takes it back. Its file's name is its state. */
#include "checkout/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fd.h"
#include "checkout/storage.h"

#define APPLYING "applying"
#define UNDOING "undoing"

static const char *applied_name(char buffer[FD_NAME_BYTES], int number)
{
    return fd_numbered_name(buffer, "applied-", (unsigned)number, "");
}

bool journal_is_unfinished(const struct checkout *checkout)
{
    return storage_has(checkout, APPLYING) || storage_has(checkout, UNDOING);
}

int journal_count(const struct checkout *checkout)
{
    char name[FD_NAME_BYTES];
    int count = 0;

    while (storage_has(checkout, applied_name(name, count + 1)))
        count++;
    return count;
}

int journal_load(struct checkout *checkout, int number, fact_list *list)
{
    char name[FD_NAME_BYTES];
    return facts_load(checkout, applied_name(name, number), list) < 0 ? -1 : 0;
}

int journal_save(struct checkout *checkout, int number, const fact_list *list)
{
    char name[FD_NAME_BYTES];
    return facts_save(checkout, applied_name(name, number), list, true);
}

static int mark_applied(struct checkout *checkout, const char *state)
{
    char name[FD_NAME_BYTES];
    return storage_rename(checkout, state, applied_name(name, journal_count(checkout) + 1));
}

static bool is_first_for_its_path(const fact_list *journal, const struct fact *step)
{
    EACH(fact, *journal)
        if (fact->kind == FACT_STEP && text_equal(fact->path, step->path))
            return fact == step;
    return false;
}

/* What is neither as before a step nor as after it has been changed by someone else, and stays. */
static int take_steps_back(struct checkout *checkout, const fact_list *journal)
{
    for (size_t i = journal->count; i-- > 0;) {
        const struct fact *step = &journal->items[i];
        if (step->kind != FACT_STEP)
            continue;
        step_clean_up(checkout, step->path, &step->item, &step->other);
        int done = step_take(checkout, step->path, &step->other, &step->item);
        done = done ? done : step_finds(checkout, step->path, &step->item);
        if (done < 0)
            return -1;
        if (!done && is_first_for_its_path(journal, step) &&
            storage_note(checkout, "%s has changed meanwhile, and is left as it is", step->path) < 0)
            return -1;
    }
    return 0;
}

static int take_files_back(struct checkout *checkout, const fact_list *journal, const char *state)
{
    if (take_steps_back(checkout, journal) < 0 || step_flush_all(checkout, journal) < 0)
        return -1;
    return unlinkat(checkout->fd, state, 0) < 0 ? storage_fail(checkout, "remove", state) : 0;
}

static int roll_back(struct checkout *checkout, const fact_list *journal)
{
    return refs_take_back(checkout, journal) < 0 ? -1 : take_files_back(checkout, journal, APPLYING);
}

int journal_fail_changed(struct checkout *checkout, const char *path)
{
    return error_set(checkout->err, CORDON_E_CHECKOUT_BUSY, "%s/%s changed during the apply; try again", checkout->root,
                     path);
}

static int take_steps(struct checkout *checkout, const fact_list *journal)
{
    EACH(step, *journal) {
        int done = step->kind == FACT_STEP ? step_take(checkout, step->path, &step->item, &step->other) : 1;
        if (done <= 0)
            return done < 0 ? -1 : journal_fail_changed(checkout, step->path);
    }
    return step_flush_all(checkout, journal);
}

int journal_carry_out(struct checkout *checkout, const fact_list *journal)
{
    /* From here on the blobs stay, since the journal may be on disk even if saving it failed. */
    checkout->fresh_blobs.count = 0;
    if (facts_save(checkout, APPLYING, journal, true) == 0 && take_steps(checkout, journal) == 0 &&
        refs_advance(checkout, journal) == 0 && mark_applied(checkout, APPLYING) == 0)
        return 0;

    struct cordon_error cause = *checkout->err;
    bool is_back = !storage_has(checkout, APPLYING) ? false : roll_back(checkout, journal) == 0;
    if (!is_back && storage_has(checkout, APPLYING))
        storage_note(checkout, "the apply is half done; the next command for this checkout rolls it back");
    else if (is_back)
        storage_note(checkout, "the workspace is as it was");
    *checkout->err = cause;
    return -1;
}

static bool is_any_file_back(struct checkout *checkout, const fact_list *journal)
{
    EACH(step, *journal)
        if (step->kind == FACT_STEP && (item_has_content(&step->item) || item_has_content(&step->other)) &&
            step_finds(checkout, step->path, &step->item) > 0)
            return true;
    return false;
}

/* No file changes until the branch has moved, so until then an undo can be given up. That gives 0. */
static int finish_undo(struct checkout *checkout, bool was_cut_short)
{
    fact_list journal = { 0 };

    if (facts_load(checkout, UNDOING, &journal) < 0 || step_renew_times(checkout, &journal, true) < 0)
        return -1;
    int moved = refs_undo(checkout, &journal, was_cut_short && is_any_file_back(checkout, &journal));
    if (moved > 0)
        return take_files_back(checkout, &journal, UNDOING) < 0 ? -1 : 1;

    struct cordon_error cause = *checkout->err;
    bool is_given_up = (moved == 0 || refs_have_advanced(checkout, &journal) > 0) &&
                       refs_restore(checkout, &journal) == 0 && mark_applied(checkout, UNDOING) == 0;
    if (moved < 0)
        *checkout->err = cause;
    return is_given_up ? moved : -1;
}

int journal_take_back(struct checkout *checkout, int number)
{
    char name[FD_NAME_BYTES];
    int done = storage_rename(checkout, applied_name(name, number), UNDOING) < 0 ? -1 : finish_undo(checkout, false);

    if (done == 0)
        return error_set(checkout->err, CORDON_E_CHECKOUT_BUSY, "the branch moved during the undo; use git revert");
    return done < 0 ? -1 : 0;
}

static int recover_undo(struct checkout *checkout)
{
    int done = finish_undo(checkout, true);

    if (done < 0 && storage_has(checkout, UNDOING))
        return -1;
    return storage_note(checkout, "an undo of %s was cut short, and is %s now", checkout->name,
                        done > 0 ? "finished" : "given up");
}

/* Once the branch has moved, the user may have built on the commit. */
int journal_recover(struct checkout *checkout)
{
    fact_list journal = { 0 };

    if (storage_has(checkout, UNDOING))
        return recover_undo(checkout);
    int is_done = facts_load(checkout, APPLYING, &journal) < 0 ? -1 : refs_have_advanced(checkout, &journal);
    if (is_done < 0 || (is_done ? mark_applied(checkout, APPLYING) : roll_back(checkout, &journal)) < 0)
        return -1;
    return storage_note(checkout, "an apply of %s was cut short, and is %s now", checkout->name,
                        is_done ? "finished" : "rolled back");
}
