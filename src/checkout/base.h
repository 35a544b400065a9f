/*
 * What each of a checkout's files started from. A copy knows all of that when it is made. An overlay sits on the live
 * workspace, so a file's base is what the workspace had when a command first changed it, and is noted after each run.
 */
#pragma once

#include "checkout/facts.h"

#define BASE_FILE "base"

struct base {
    fact_list stored;
    fact_list items, covers; /* In the tree's order, with what later applies have made of them. */
};

int base_load(struct checkout *checkout, struct base *out);
/* NULL for a path that was absent. */
struct fact *base_find(const fact_list *sorted, const char *path);
/* The fact about the path, or else about its nearest ancestor that has one; or NULL. */
const struct fact *base_find_nearest(const fact_list *sorted, const char *path);
void base_sort(fact_list *list);

/* layer.c */
bool layer_is_marker(const struct checkout *checkout, const struct visit *visit);
/* The path that this entry of an upper directory deletes, or NULL. */
const char *layer_deleted_path(const struct checkout *checkout, const struct visit *visit);
/* Whether nothing of the workspace shows beneath it. */
bool layer_covers(const struct checkout *checkout, const struct visit *visit);

/* withheld.c. The lock of the checkout's users is held. */
int withheld_note(struct checkout *checkout, const struct policy *policy);
int withheld_load(struct checkout *checkout, fact_list *out);
bool withheld_covers(const fact_list *withheld, const char *path);
void withheld_forget(struct checkout *checkout);

/* baseline.c. The lock of the checkout's users is held. Changes to the workspace after the start are suspect. */
int baseline_note_start(struct checkout *checkout);
bool baseline_is_behind(const struct checkout *checkout);
int baseline_catch_up(struct checkout *checkout, bool is_idle);
