/* Errors, as the library's callers get them. */
#include <stdio.h>
#include <stdlib.h>

#include "api/api.h"
#include "base/text.h"

static const struct cordon_error no_memory = { CORDON_E_MEMORY, ENOMEM, "out of memory; free some" };

int api_fail(const struct cordon_error *err, cordon_error **out)
{
    AUTO_TEXT struct text visible = { 0 };
    struct cordon_error *copy = out ? malloc(sizeof *copy) : NULL;

    if (copy) {
        *copy = *err;
        text_add_visible(&visible, err->message);
        snprintf(copy->message, sizeof copy->message, "%s", text_string(&visible));
    }
    if (out)
        *out = copy ? copy : (cordon_error *)&no_memory;
    return -1;
}

const char *cordon_error_code(const cordon_error *error)
{
    return error_code_name(error->code);
}

const char *cordon_error_message(const cordon_error *error)
{
    return error->message;
}

void cordon_error_free(cordon_error *error)
{
    if (error != &no_memory)
        free(error);
}
