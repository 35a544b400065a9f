/* A JSON file of the user's. Edits gather in memory until it is saved. splice.h says how places are written. */
#pragma once

#include "cli/setup/user_file.h"
#include "config/document.h"

struct json_file {
    struct user_file stored;
    struct document document; /* With the edits so far. */
    json_t *notes;            /* Its receipts. */
    string_list changes;      /* Printed when it is saved. */
    bool is_unwanted;         /* Set-up made it, and nothing is left in it. */
};

void json_file_free(struct json_file *file);
#define AUTO_JSON_FILE __attribute__((cleanup(json_file_free)))

/* An agent ignores a file that has comments or is in UTF-16, and would then run without cordon. */
enum json_dialect { DIALECT_STRICT, DIALECT_CORDON };

/* Fills in a zeroed `file`. One that does not exist reads as an empty object. */
int json_file_open(struct setup *setup, const char *path, enum json_dialect dialect, struct json_file *file);
int json_file_check_writable(const struct json_file *file);
int json_file_save(struct json_file *file);

/* NULL if there is nothing there. The next edit frees the value. */
json_t *json_file_get(const struct json_file *file, const char *place);
/* The text of the value, as the user wrote it. NULL if there is none, or no memory. */
const char *json_file_text(const struct json_file *file, const char *place);

/* These make the objects above the place, and take over `value`. */
int json_file_set(struct json_file *file, const char *place, json_t *value);
int json_file_append(struct json_file *file, const char *list, json_t *value);
/* Deletes the objects and lists that this leaves empty too, unless set-up found them so. */
int json_file_delete(struct json_file *file, const char *place);
/* Leaves a list in place even if it is empty. */
int json_file_delete_item(struct json_file *file, const char *place);
int json_file_set_text(struct json_file *file, const char *place, const char *text);

/* Receipts of several kinds for each place. A NULL `text` drops the note. */
int json_file_note(struct json_file *file, const char *kind, const char *place, const char *text);
const char *json_file_noted(const struct json_file *file, const char *kind, const char *place);
