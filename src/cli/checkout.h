/* What `cordon checkout`, `cordon try` and `cordon run --checkout` share. */
#pragma once

#include "checkout/checkout.h"
#include "cli/options.h"

/* With `is_configured`, the invocation's settings are loaded already. */
int cli_checkout_with(struct invocation *invocation, bool is_configured);
void cli_tell_notes(struct checkout *checkout);

/* patch.c. For a terminal the patch is coloured, and a file's text cannot drive it. */
void cli_add_patch(struct text *out, const struct text *patch, int fd);
