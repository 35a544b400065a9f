/* Fills a new checkout's tree. Each sets the checkout's error. */
#pragma once

#include "checkout/facts.h"

/* copy.c. `base` gets what the tree starts from. */
int copy_workspace(struct checkout *checkout, fact_list *base);
/* Copies the entries of `from` that are among `names`, or without `takes_them` those that are not. */
int copy_directory(struct checkout *checkout, const char *from, int to_fd, const char *const *names, bool takes_them);

/* repository.c */
int repository_add_worktree(struct checkout *checkout, fact_list *base);
/* For a workspace whose `.git` is a file: a repository of the checkout's own, which borrows the objects of `common`. */
int repository_make_private(struct checkout *checkout, const char *common);
