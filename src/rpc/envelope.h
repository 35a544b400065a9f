/* Finds the id of a message that cannot be parsed or kept, so that its sender does not wait for ever. */
#pragma once

#include "base/value.h"

enum { ENVELOPE_KEPT_BYTES = 256 };

struct envelope {
    size_t depth;
    bool is_in_string, is_escaped;
    char member[ENVELOPE_KEPT_BYTES]; /* The start of the outermost object's current member. */
    size_t member_length;
    char id[ENVELOPE_KEPT_BYTES];
    bool has_method, is_closed, has_excess;
};

void envelope_feed(struct envelope *envelope, const char *bytes, size_t length);
/* A new string or number, or NULL unless the message was one whole object with such an id. */
json_t *envelope_id(const struct envelope *envelope);
