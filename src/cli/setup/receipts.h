/*
 * What --remove must know to give a file back as it was, such as the value that set-up replaced. They are short
 * strings, by file and name. No copy of a file is kept, since settings hold keys and tokens.
 */
#pragma once

#include "cli/setup/setup.h"

/* An object of strings that `setup` owns, or NULL with the error filled in. */
json_t *receipts_for(struct setup *setup, const char *path);
/* Due before a file is changed, and after it is given back. */
int receipts_save(struct setup *setup);
