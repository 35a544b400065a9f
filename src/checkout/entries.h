/* Entries of git's index and trees, each as "MODE ID", or empty where there is none. */
#pragma once

#include "checkout/facts.h"

/* The lists are sorted, with each entry in `text` and its marks in `item.mode`. An unmerged entry's is ENTRY_UNMERGED.
 */
#define ENTRY_UNMERGED "unmerged"

/* Here and below, `index` is NULL for the repository's own. */
int entries_of_index(struct checkout *checkout, const char *index, fact_list *out);
int entries_of_commit(struct checkout *checkout, const char *commit, fact_list *out);
const char *entries_find(const fact_list *entries, const char *path);

/* Adds a line for entries_update(). `id_length` is that of the repository's ids. */
void entries_add_update(struct text *out, const char *path, const char *entry, size_t id_length);
int entries_update(struct checkout *checkout, const char *index, const struct text *updates);
/* That would clear skip-worktree and assume-unchanged. This updates an entry that has one of them, and then gives 1. */
int entries_update_marked(struct checkout *checkout, const fact_list *entries, const char *path, const char *entry);
