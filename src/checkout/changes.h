/* What a checkout has changed. */
#pragma once

#include "checkout/base.h"
#include "checkout/content.h"

/* The names are git's: ours is the workspace's, and theirs is the checkout's. */
struct change {
    const char *path;
    struct version base, ours, theirs;
    bool covers;       /* Nothing of the workspace shows beneath theirs. */
    bool is_doubtful;  /* The base is only the last commit's version, or is unknown. */
    bool is_rewritten; /* The doubt is of the workspace's file itself, and not only of a directory above. */
    bool is_passed_over;
};

typedef LIST_OF(struct change) change_list;

/* In the tree's order. Nothing in a `.git` is among them. */
int changes_find(struct checkout *checkout, struct base *base, change_list *out);
