/* The encodings in which editors save text, to and from UTF-8. */
#pragma once

#include "base/text.h"

struct encoding {
    size_t unit_bytes; /* 1 for UTF-8, 2 for UTF-16, 4 for UTF-32. */
    bool is_big_endian;
    bool has_mark;
};

/* Returns false if the bytes break off, or hold half of a surrogate pair. UTF-8 is passed on unchecked. */
bool encoding_decode(const char *bytes, size_t length, struct encoding *found, struct text *out);
void encoding_encode(const struct text *utf8, struct encoding encoding, struct text *out);
