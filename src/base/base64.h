/* Base64 with padding, as in RFC 4648. */
#pragma once

#include "base/text.h"

void base64_encode(struct text *out, const char *bytes, size_t length);
bool base64_is_valid(const char *string);
/* Returns false if the string is not base64. */
bool base64_decode(struct text *out, const char *string);
