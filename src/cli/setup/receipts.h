/*
 * What --remove must know to give a file back as it was, such as the value that set-up replaced. They are short
 * strings, by file and name. No copy of a file is kept, since settings hold keys and tokens.
 */
#pragma once

#include "cli/setup/setup.h"

int receipts_load(struct setup *setup);
/* Due before a file is changed, and after it is given back. */
int receipts_save(struct setup *setup);

/* An object of strings, or NULL if memory runs out. The receipts own it. */
json_t *receipts_for(struct setup *setup, const char *path);
