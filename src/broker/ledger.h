/* The calls that the sandbox denied. Each affords one request for more, for ten minutes. No I/O, and no clock. */
#pragma once

#include "base/value.h"
#include "config/settings.h"
#include "supervisor/denial.h"

enum { LEDGER_LIFETIME_MS = 10 * 60 * 1000, LEDGER_MAX_RECORDS = 256, LEDGER_MAX_DENIALS = 100 };

/* What makes two calls the same. */
struct attempt {
    const char *tool;
    const char *cwd;
    json_t *arguments;  /* Without those that ask for more. */
    const char *target; /* Where a file tool's path led, or NULL. */
};

struct record {
    struct attempt attempt;
    enum backend_id backend;
    int exit_code;
    const char *output, *errors; /* The streams' ends. */
    denial_list denials;

    struct arena arena;
    struct record *older;
    int64_t made_ms;
    size_t bytes;
    bool is_spent;
    bool denial_is_spent[LEDGER_MAX_DENIALS];
};

struct ledger {
    struct record *newest;
};

/* Copies the first part of `record`. One with only denied reads affords nothing, and is left out. */
void ledger_add(struct ledger *ledger, const struct record *record, int64_t now_ms);
void ledger_free(struct ledger *ledger);

/* What these return lasts until the next ledger_add(). A subject is a directory's absolute path, or "HOST:PORT". */
struct record *ledger_find_attempt(struct ledger *ledger, const struct attempt *attempt, int64_t now_ms);
struct record *ledger_find_subject(struct ledger *ledger, const char *subject, int64_t now_ms);

/* With a subject, its denials elsewhere can still earn grants of their own. */
void ledger_spend(struct record *record, const char *subject);
/* Whether the subject is what this denial lacked. */
bool ledger_denial_concerns(const struct denial *denial, const char *subject);
