/* Reads and changes git's entries. */
#include "checkout/entries.h"

#include <ctype.h>
#include <string.h>

#include "checkout/base.h"
#include "checkout/git.h"

enum { SKIPS_WORKTREE = 1, IS_ASSUMED_UNCHANGED = 2 };

static mode_t marks_of(const char *tag)
{
    return (strchr("Ss", *tag) ? SKIPS_WORKTREE : 0) | (islower((unsigned char)*tag) ? IS_ASSUMED_UNCHANGED : 0);
}

/* The index gives "TAG MODE ID STAGE\tPATH", and a tree "MODE TYPE ID\tPATH". */
static int load(struct checkout *checkout, struct git_call call, bool is_index, fact_list *out)
{
    string_list lines = { 0 };

    if (git_fields(checkout, call, &lines) < 0)
        return -1;
    EACH(line, lines) {
        char *rest = (char *)*line;
        mode_t marks = is_index ? marks_of(strsep(&rest, " ")) : 0;
        const char *mode = strsep(&rest, " "), *second = strsep(&rest, " "), *third = strsep(&rest, "\t");
        if (!rest)
            return error_set(checkout->err, CORDON_E_GIT, "git %s gave what cordon cannot read; use git 2.31 or later",
                             call.words[0]);
        const char *entry = is_index && *third != '0'
                                ? ENTRY_UNMERGED
                                : arena_printf(checkout->arena, "%s %s", mode, is_index ? second : third);
        if (facts_add(checkout, out,
                      (struct fact){ FACT_INDEX, entry ? rest : NULL, .item.mode = marks, .text = entry }) < 0)
            return -1;
    }
    base_sort(out);
    return 0;
}

int entries_of_index(struct checkout *checkout, const char *index, fact_list *out)
{
    return load(checkout, (struct git_call){ GIT_WORDS("ls-files", "-z", "-v", "--stage"), .index = index }, true, out);
}

int entries_of_commit(struct checkout *checkout, const char *commit, fact_list *out)
{
    return *commit ? load(checkout, (struct git_call){ GIT_WORDS("ls-tree", "-z", "-r", commit) }, false, out) : 0;
}

const char *entries_find(const fact_list *entries, const char *path)
{
    const struct fact *found = base_find(entries, path);
    return found ? found->text : "";
}

void entries_add_update(struct text *out, const char *path, const char *entry, size_t id_length)
{
    if (*entry)
        text_add(out, entry);
    else
        text_printf(out, "0 %0*d", (int)id_length, 0);
    text_printf(out, "\t%s%c", path, 0);
}

int entries_update(struct checkout *checkout, const char *index, const struct text *updates)
{
    if (!updates->length && !updates->failed)
        return 0;
    return git_run(checkout, &(struct git_call){ GIT_WORDS("update-index", "-z", "--index-info"), .index = index,
                                                 .input = updates });
}

int entries_update_marked(struct checkout *checkout, const fact_list *entries, const char *path, const char *entry)
{
    const struct fact *old = base_find(entries, path);
    mode_t marks = old && *entry ? old->item.mode : 0;
    char *info = marks ? arena_printf(checkout->arena, "%s,%s", entry, path) : NULL;

    if (!info)
        return marks ? error_no_memory(checkout->err) : 0;
    info[strcspn(info, " ")] = ',';
    const char *mark = marks & SKIPS_WORKTREE ? "--skip-worktree" : "--assume-unchanged";
    if (git_run(checkout, &(struct git_call){ GIT_WORDS("update-index", "--cacheinfo", info, mark, "--", path) }) < 0)
        return -1;
    return marks == (SKIPS_WORKTREE | IS_ASSUMED_UNCHANGED) &&
                   git_run(checkout,
                           &(struct git_call){ GIT_WORDS("update-index", "--assume-unchanged", "--", path) }) < 0
               ? -1
               : 1;
}
