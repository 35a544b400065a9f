/* Notes the base of each file that commands have newly changed in an overlay. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "checkout/base.h"
#include "checkout/content.h"
#include "checkout/git.h"
#include "checkout/journal.h"
#include "checkout/storage.h"

/* The time at which the oldest run began whose changes may not be noted yet, and the workspace's commit then. */
#define SINCE_FILE "since"
/* The topmost directories' inodes then. Its times do not tell whether one has only got an entry, or has moved too. */
#define LANDMARKS_FILE "landmarks"

struct survey {
    struct checkout *checkout;
    struct base base;
    int64_t since_ns;
    const char *commit;
    const char *moved; /* A directory that may have come from elsewhere since, with all that it holds. */
    const char *own;   /* A directory that the checkout made, and that the workspace has got since. */
    fact_list visited; /* FACT_COVER marks those of the upper directory's entries that were not entered. */
    fact_list withheld, landmarks;
    bool has_failed; /* And the error is set. */
};

bool baseline_is_behind(const struct checkout *checkout)
{
    return storage_has(checkout, SINCE_FILE);
}

/* The cost of a run must not follow the size of the tree. */
enum { MAX_DIRECTORIES_READ = 32, MAX_ENTRIES_READ = 128, MAX_LANDMARKS = 256 };

static int add_landmarks(struct checkout *checkout, const char *path, fact_list *list)
{
    AUTO_DIR struct dir dir;
    struct stat status;

    dir_open(&dir, checkout->root_fd, *path ? path : ".");
    for (int count = 0; count < MAX_ENTRIES_READ && list->count < MAX_LANDMARKS && dir_next(&dir); count++) {
        if (dir.type != FILE_DIRECTORY || tree_is_git(dir.name) ||
            fstatat(dir.fd, dir.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        const char *child = arena_printf(checkout->arena, "%s%s%s", path, *path ? "/" : "", dir.name);
        if (facts_add(checkout, list, (struct fact){ FACT_BASE, child, .item.stamp.inode = status.st_ino }) < 0)
            return -1;
    }
    return 0;
}

static int note_landmarks(struct checkout *checkout)
{
    fact_list list = { 0 };

    for (size_t i = 0; i <= list.count && i < MAX_DIRECTORIES_READ; i++)
        if (add_landmarks(checkout, i ? list.items[i - 1].path : "", &list) < 0)
            return -1;
    return facts_save(checkout, LANDMARKS_FILE, &list, false);
}

/* A power cut may have emptied the file. Without it, more is doubted. */
static void load_landmarks(struct checkout *checkout, fact_list *out)
{
    const struct cordon_error before = *checkout->err;

    if (facts_load(checkout, LANDMARKS_FILE, out) < 0)
        out->count = 0;
    *checkout->err = before;
    base_sort(out);
}

static bool is_landmark(const fact_list *landmarks, const char *path, const struct item *directory)
{
    const struct fact *found = base_find(landmarks, path);
    return found && found->item.stamp.inode == directory->stamp.inode;
}

int baseline_note_start(struct checkout *checkout)
{
    AUTO_TEXT struct text line = { 0 };
    char commit[GIT_ID_BYTES];

    if (baseline_is_behind(checkout))
        return 0;
    git_peek_head(checkout, commit);
    checkout->began_ns = stamp_now_ns();
    text_printf(&line, "%" PRId64 " %s", checkout->began_ns, commit);
    return note_landmarks(checkout) < 0 ? -1 : storage_write(checkout, SINCE_FILE, &line, false);
}

static int add_to(struct survey *survey, fact_list *list, struct fact fact)
{
    survey->has_failed = facts_add(survey->checkout, list, fact) < 0;
    return survey->has_failed ? -1 : 0;
}

static int add(struct survey *survey, struct fact fact)
{
    return add_to(survey, &survey->base.stored, fact);
}

/* Whether an entry may have come to the path, or left it, during the run. */
static bool has_new_parent(const struct survey *survey, const char *path)
{
    AUTO_LOAN struct loan parent = { .fd = -1 };
    struct item item;

    return loan_open_parent(&parent, survey->checkout->root_fd, path) < 0 || tree_look(parent.fd, "", &item) < 0 ||
           stamp_may_be_since(item.stamp, survey->since_ns);
}

static bool is_doubtful(struct survey *survey, const char *path, const struct item *item)
{
    if (survey->moved && tree_is_beneath(path, survey->moved))
        return item->type != FILE_DIRECTORY;
    if (item->type == FILE_ABSENT)
        return has_new_parent(survey, path);
    bool is_new = stamp_may_be_since(item->stamp, survey->since_ns);
    if (is_new && item->type == FILE_DIRECTORY &&
        (item->stamp.changed_ns != item->modified_ns ||
         (!is_landmark(&survey->landmarks, path, item) && has_new_parent(survey, path))))
        survey->moved = path;
    return is_new && item->type != FILE_DIRECTORY;
}

/* The content is for a merge and for the patch. Without it, the stamp still tells whether the workspace has changed. */
static int note(struct survey *survey, const char *path, struct item item, enum file_type in_upper)
{
    struct checkout *checkout = survey->checkout;
    struct version version = { item, checkout->root_fd };
    bool is_doubted = is_doubtful(survey, path, &item);
    bool with_content = in_upper == FILE_REGULAR || in_upper == FILE_SYMLINK;
    struct item after;

    if (base_find(&survey->base.items, path))
        return 0;
    /* Only a forged whiteout reaches what the command could not write. With no base, that is no deletion. */
    if (withheld_covers(&survey->withheld, path) && !with_content &&
        (item.type != FILE_DIRECTORY || in_upper != FILE_DIRECTORY))
        return add(survey, (struct fact){ FACT_BASE, .path = path });
    if (!is_doubted && with_content && item.size <= MAX_MERGED_BYTES && item_has_content(&item)) {
        if (version_keep(checkout, &version, path) == 0 && tree_look(checkout->root_fd, path, &after) == 0 &&
            stamp_equal(after.stamp, item.stamp))
            item = version.item;
    }
    return add(survey,
               is_doubted ? (struct fact){ FACT_DOUBT, path, item, { .modified_ns = survey->since_ns }, survey->commit }
                          : (struct fact){ FACT_BASE, path, .item = item });
}

static int note_covered(void *context, const struct visit *visit)
{
    struct survey *survey = context;
    struct item upper;

    if (tree_look(survey->checkout->tree_fd, visit->path, &upper) < 0 ||
        note(survey, visit->path, visit->item, upper.type) < 0)
        return -1;
    return !tree_is_git(visit->name) && !base_find(&survey->base.covers, visit->path);
}

/* Beneath what was absent, or has been covered, all that the checkout has is its own, bar what it deletes. */
static int note_entry(struct survey *survey, const struct visit *visit, const char *path, bool is_deleted)
{
    struct checkout *checkout = survey->checkout;
    const struct fact *known = base_find(&survey->base.items, path);
    bool is_own = (known && known->item.type != FILE_DIRECTORY) ||
                  (!known && !is_deleted && survey->own && tree_is_beneath(path, survey->own));
    const char *where;
    struct item lower;

    if (base_find(&survey->base.covers, path) || (is_own && visit->item.type != FILE_DIRECTORY))
        return 0;
    if (tree_look(checkout->root_fd, path, &lower) < 0 ||
        (!is_own && note(survey, path, lower, is_deleted ? FILE_ABSENT : visit->item.type) < 0))
        return -1;
    bool is_directory = lower.type == FILE_DIRECTORY && !tree_is_git(visit->name);
    bool covers = is_deleted || layer_covers(checkout, visit);
    if (is_own && known && is_directory && !covers)
        survey->own = survey->moved = path;
    if (is_own || !covers)
        return !covers && (is_directory || (known && !is_own && !tree_is_git(visit->name)));
    if (is_directory && tree_walk(checkout->arena, checkout->root_fd, path, note_covered, survey, &where) < 0)
        return -1;
    return is_directory || known ? add(survey, (struct fact){ FACT_COVER, .path = path }) : 0;
}

static int note_upper(void *context, const struct visit *visit)
{
    struct survey *survey = context;
    const char *deleted = layer_deleted_path(survey->checkout, visit);
    const char *path = deleted ? deleted : visit->path;

    if (layer_is_marker(survey->checkout, visit) || text_equal(path, ".git"))
        return 0;
    int enters = note_entry(survey, visit, path, deleted);
    if (enters < 0 ||
        add_to(survey, &survey->visited, (struct fact){ enters ? FACT_BASE : FACT_COVER, .path = path }) < 0)
        return -1;
    return enters;
}

static bool is_in_use(const struct survey *survey, const char *path)
{
    const struct fact *nearest = base_find_nearest(&survey->visited, path);
    return nearest && (nearest->kind == FACT_COVER || text_equal(nearest->path, path));
}

/* Where the checkout has nothing of its own left, it shows the workspace, and its next change starts from that. */
static bool forget_unused(const struct survey *survey, fact_list *list)
{
    size_t count = list->count;

    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct fact fact = list->items[i];
        bool is_of_base = fact.kind == FACT_BASE || fact.kind == FACT_DOUBT || fact.kind == FACT_COVER;
        if (!is_of_base || is_in_use(survey, fact.path))
            list->items[list->count++] = fact;
    }
    return list->count < count;
}

/* Each apply has left a base in its journal. */
static int forget_in_journals(struct survey *survey)
{
    struct checkout *checkout = survey->checkout;
    bool is_due = forget_unused(survey, &survey->base.items);

    for (int number = is_due ? journal_count(checkout) : 0; number > 0; number--) {
        fact_list journal = { 0 };
        if (journal_load(checkout, number, &journal) < 0 ||
            (forget_unused(survey, &journal) && journal_save(checkout, number, &journal) < 0))
            return -1;
    }
    return 0;
}

static int save(struct survey *survey)
{
    struct checkout *checkout = survey->checkout;

    if (checkout->fresh_blobs.count && blobs_settle(checkout) < 0)
        return storage_fail(checkout, "write in", "blobs");
    checkout->fresh_blobs.count = 0;
    return facts_save(checkout, BASE_FILE, &survey->base.stored, true);
}

int baseline_catch_up(struct checkout *checkout, bool is_idle)
{
    struct survey survey = { checkout, .commit = "" };
    char line[GIT_ID_BYTES + 32];
    const char *where;
    char *commit;

    /* Without a run, the user may still have edited the upper directory. Nothing is known of when. */
    if (fd_read_small(checkout->fd, SINCE_FILE, line, sizeof line) > 0) {
        survey.since_ns = strtoll(line, &commit, 10);
        survey.commit = commit + strspn(commit, " ");
        load_landmarks(checkout, &survey.landmarks);
    }
    if (base_load(checkout, &survey.base) < 0 || withheld_load(checkout, &survey.withheld) < 0)
        return -1;
    size_t known = survey.base.stored.count;
    if (tree_walk(checkout->arena, checkout->tree_fd, "", note_upper, &survey, &where) < 0)
        return survey.has_failed ? -1 : storage_fail_at(checkout, "look at", where);
    bool has_grown = survey.base.stored.count > known;
    base_sort(&survey.visited);
    if (((is_idle && forget_unused(&survey, &survey.base.stored)) || has_grown) && save(&survey) < 0)
        return -1;
    if (!is_idle)
        return 0;
    if (forget_in_journals(&survey) < 0)
        return -1;
    unlinkat(checkout->fd, LANDMARKS_FILE, 0);
    if (unlinkat(checkout->fd, SINCE_FILE, 0) < 0 && errno != ENOENT)
        return storage_fail(checkout, "remove", SINCE_FILE);
    withheld_forget(checkout);
    return 0;
}
