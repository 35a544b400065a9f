/*
 * The journal of an apply: its steps, with the content before and after each. It is stored before the first step. Each
 * step is atomic, so the workspace itself tells how far one got, and going back is the same work after a failure, after
 * a kill and for an undo.
 */
#pragma once

#include "checkout/facts.h"

bool journal_is_unfinished(const struct checkout *checkout);
/* How many applies can be undone. They are counted from 1. */
int journal_count(const struct checkout *checkout);
int journal_load(struct checkout *checkout, int number, fact_list *list);
int journal_save(struct checkout *checkout, int number, const fact_list *list);

/* For these the workspace's lock is held. */
int journal_carry_out(struct checkout *checkout, const fact_list *journal);
int journal_take_back(struct checkout *checkout, int number);
int journal_recover(struct checkout *checkout);
int journal_fail_changed(struct checkout *checkout, const char *path);

/* step.c. The first two give 1 or 0. A step is taken only if the path is as `from` says. */
int step_finds(struct checkout *checkout, const char *path, const struct item *item);
int step_take(struct checkout *checkout, const char *path, const struct item *from, const struct item *to);
/* Removes what a step that was cut short has left beside the path. What is neither item is kept, and named. */
void step_clean_up(struct checkout *checkout, const char *path, const struct item *from, const struct item *to);
/* The workspace reaches the disk before the journal's state does. */
int step_flush_all(struct checkout *checkout, const fact_list *journal);
bool step_is_reserved(const char *name);
/* Gives the items new times in the order of their old ones, so that make sees both that and what has changed. */
int step_renew_times(struct checkout *checkout, fact_list *journal, bool of_earlier);

/* refs.c: the journal's commit, if it has one. */
int refs_advance(struct checkout *checkout, const fact_list *journal);
int refs_have_advanced(struct checkout *checkout, const fact_list *journal);
int refs_take_back(struct checkout *checkout, const fact_list *journal);
/* The same for an undo, which gives 0 if the user has gone on from it. Then, or on failure, refs_restore() is due. */
int refs_undo(struct checkout *checkout, const fact_list *journal, bool has_changed_files);
int refs_restore(struct checkout *checkout, const fact_list *journal);
/* Adds the conflicts that taking it back would meet. */
int refs_check(struct checkout *checkout, const fact_list *journal, struct checkout_result *result);

int result_add_conflict(struct checkout *checkout, struct checkout_result *result, const char *path,
                        const char *reason);
