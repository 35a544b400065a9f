/* The lists that a checkout stores: its base, and the journal of each apply. docs/architecture.md has the format. */
#pragma once

#include "checkout/checkout.h"
#include "checkout/tree.h"

enum fact_kind {
    FACT_BASE = 'B', /* The checkout started from `item`. `other` has the stamp of its own copy, if that is the same. */
    /* The same, but the workspace changed after `other`'s time. `text` is a commit that may have the content. */
    FACT_DOUBT = 'D',
    FACT_COVER = 'C',  /* Nothing that the workspace gets beneath this path from now on shows in the checkout. */
    FACT_STEP = 'S',   /* The workspace goes from `item` to `other`. */
    FACT_INDEX = 'I',  /* `text` is git's entry before and after, as "MODE ID,MODE ID". */
    FACT_COMMIT = 'R', /* `path` is a reference, and `text` is "OLD,NEW". */
};

struct fact {
    enum fact_kind kind;
    const char *path;
    struct item item, other;
    const char *text;
};

typedef LIST_OF(struct fact) fact_list;

/* All of these set the checkout's error. */
int facts_add(struct checkout *checkout, fact_list *list, struct fact fact);
/* Adds those of a file in the checkout's directory. Returns 0 if there is none, and else 1. */
int facts_load(struct checkout *checkout, const char *name, fact_list *list);
/* Replaces the file in one step. */
int facts_save(struct checkout *checkout, const char *name, const fact_list *list, bool durably);
