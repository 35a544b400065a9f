/* What an apply wants each path of the workspace to become, and the steps that lead there. */
#pragma once

#include "checkout/changes.h"

struct wish {
    const char *path;
    struct version ours, wanted;
    bool is_dropped;
};

struct wishes {
    struct checkout *checkout;
    struct checkout_result *result;
    const struct policy *policies[2]; /* Of the workspace that the checkout was made in, and of the caller's. */
    bool force;
    LIST_OF(struct wish) list;
    string_list tracked; /* Sorted, and read when first needed. */
    bool knows_tracked;
};

/* wishes.c. Marks the changes that are passed over, and adds the conflicts to the result. */
int wishes_make(struct wishes *wishes, change_list *changes);
int wishes_add(struct wishes *wishes, struct wish wish);
/* Stores the workspace's version. It fails if that is no longer the one that was compared. */
int wishes_keep_ours(struct wishes *wishes, struct version *ours, const char *path);
/* Why no apply may put such an item at the path, or NULL. */
const char *wishes_obstacle(const struct wishes *wishes, const char *path, const struct item *item);

/* shape.c. Sees that each wish has its directories, and that those which go are empty. It may add conflicts. */
int shape_settle(struct wishes *wishes);
const struct wish *shape_find(const struct wishes *wishes, const char *path);
/* Stores every version that the steps need, and adds the steps. */
int shape_add_steps(struct wishes *wishes, fact_list *journal);

/* merge.c. Each version has a blob. Gives 1 and the merged one, or 0 if they overlap or are not text. */
int merge_versions(struct checkout *checkout, const struct item *base, const struct item *ours,
                   const struct item *theirs, struct item *out);

/* commit.c. Makes the commit, which nothing refers to yet, and adds to the journal what will. It may add conflicts. */
int commit_prepare(struct wishes *wishes, const change_list *changes, const char *message, fact_list *journal);

/* selection.c: the changes that git would track. */
struct selected {
    const struct change *change;
    bool is_converted;              /* git may store other bytes than the file has. */
    const char *in_head, *in_index; /* "MODE ID", or empty. */
};
typedef LIST_OF(struct selected) selection;
int selection_make(struct wishes *wishes, const change_list *changes, const char *head, selection *out);
