/* The calls that the sandbox denied. */
#include "broker/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"

enum { MAX_BYTES = 32 << 20 };

static void free_from(struct record **link)
{
    for (struct record *record; (record = *link);) {
        *link = record->older;
        json_decref(record->attempt.arguments);
        arena_free(&record->arena);
        free(record);
    }
}

void ledger_free(struct ledger *ledger)
{
    free_from(&ledger->newest);
}

static bool is_fresh(const struct record *record, int64_t now_ms)
{
    return record && now_ms - record->made_ms < LEDGER_LIFETIME_MS;
}

static void prune(struct ledger *ledger, int64_t now_ms)
{
    struct record **link = &ledger->newest;

    for (size_t count = 0, bytes = 0; is_fresh(*link, now_ms) && count < LEDGER_MAX_RECORDS && bytes < MAX_BYTES;
         count++) {
        bytes += (*link)->bytes;
        link = &(*link)->older;
    }
    free_from(link);
}

static bool keep(struct record *record, const char **string)
{
    record->bytes += *string ? strlen(*string) : 0;
    return !*string || (*string = arena_strdup(&record->arena, *string));
}

static bool keep_denial(struct record *record, const struct denial *denial)
{
    struct denial *copy = LIST_ADD(&record->arena, record->denials);

    if (!copy)
        return false;
    *copy = *denial;
    copy->rule = NULL;
    return keep(record, &copy->call) && keep(record, &copy->program) && keep(record, &copy->path) &&
           keep(record, &copy->host) && keep(record, &copy->rule_name) && keep(record, &copy->grant) &&
           keep(record, &copy->detail);
}

static bool fill(struct record *record, const struct record *from)
{
    const char *key;
    json_t *value;

    json_object_foreach(from->attempt.arguments, key, value)
        record->bytes += json_string_length(value);
    /* The latest, since the one that made the command fail is usually the last. */
    for (size_t i = from->denials.count; i-- > 0 && record->denials.count < LEDGER_MAX_DENIALS;)
        if (from->denials.items[i].op != DENIED_READ && !keep_denial(record, &from->denials.items[i]))
            return false;
    return record->denials.count && keep(record, &record->attempt.cwd) && keep(record, &record->attempt.target) &&
           keep(record, &record->output) && keep(record, &record->errors);
}

void ledger_add(struct ledger *ledger, const struct record *record, int64_t now_ms)
{
    struct record *copy = malloc(sizeof *copy);

    if (!copy)
        return;
    *copy = (struct record){ record->attempt, record->backend, record->exit_code,
                             record->output,  record->errors,  .made_ms = now_ms };
    json_incref(copy->attempt.arguments);
    if (!fill(copy, record)) {
        free_from(&copy);
        return;
    }
    copy->older = ledger->newest;
    ledger->newest = copy;
    prune(ledger, now_ms);
}

static bool is_same(const struct attempt *a, const struct attempt *b)
{
    return text_equal(a->tool, b->tool) && text_equal(a->cwd, b->cwd) && json_equal(a->arguments, b->arguments) &&
           text_equal(a->target ? a->target : "", b->target ? b->target : "");
}

struct record *ledger_find_attempt(struct ledger *ledger, const struct attempt *attempt, int64_t now_ms)
{
    for (struct record *record = ledger->newest; is_fresh(record, now_ms); record = record->older)
        if (!record->is_spent && is_same(&record->attempt, attempt))
            return record;
    return NULL;
}

static bool lacked_directory(const struct denial *denial, const char *directory)
{
    const char *call = denial->call ? denial->call : denial->detail ? "" : "open"; /* A guess, or a file tool. */

    if (denial->op != DENIED_WRITE || !denial->path || !denial->grant)
        return false;
    /* `mkdir -p` is denied at the first directory that it would make, and what it was after lies beneath that. */
    if (text_starts_with(call, "mkdir") && path_within(directory, denial->path))
        return true;
    /* A grant would put a directory where the file is to be. */
    if (text_equal(denial->path, directory))
        return !text_starts_with(call, "open") && !text_equal(call, "creat");
    return path_within(denial->path, directory);
}

bool ledger_denial_concerns(const struct denial *denial, const char *subject)
{
    if (*subject == '/')
        return lacked_directory(denial, subject);
    return denial->host && denial->grant && text_equal(denial->grant, subject);
}

struct record *ledger_find_subject(struct ledger *ledger, const char *subject, int64_t now_ms)
{
    for (struct record *record = ledger->newest; is_fresh(record, now_ms); record = record->older)
        for (size_t i = 0; i < record->denials.count; i++)
            if (!record->denial_is_spent[i] && ledger_denial_concerns(&record->denials.items[i], subject))
                return record;
    return NULL;
}

void ledger_spend(struct record *record, const char *subject)
{
    record->is_spent = true;
    for (size_t i = 0; i < record->denials.count; i++)
        record->denial_is_spent[i] |= !subject || ledger_denial_concerns(&record->denials.items[i], subject);
}
