/* Base64 with padding. */
#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct text *out, const char *bytes, size_t length)
{
    const unsigned char *in = (const unsigned char *)bytes;
    char *next = text_extend(out, (length + 2) / 3 * 4);

    for (size_t at = 0; next && at < length; at += 3) {
        size_t left = length - at;
        uint32_t group =
            (uint32_t)in[at] << 16 | (left > 1 ? (uint32_t)in[at + 1] << 8 : 0) | (left > 2 ? in[at + 2] : 0);
        *next++ = digits[group >> 18];
        *next++ = digits[group >> 12 & 0x3f];
        *next++ = (char)(left > 1 ? digits[group >> 6 & 0x3f] : '=');
        *next++ = (char)(left > 2 ? digits[group & 0x3f] : '=');
    }
}

bool base64_is_valid(const char *string)
{
    size_t length = strspn(string, digits);
    size_t padding = strspn(string + length, "=");

    return !string[length + padding] && padding <= 2 && (length + padding) % 4 == 0;
}

bool base64_decode(struct text *out, const char *string)
{
    size_t length = strcspn(string, "=");
    uint32_t bits = 0;

    if (!base64_is_valid(string))
        return false;
    char *next = text_extend(out, length * 3 / 4);
    for (size_t at = 0; next && at < length; at++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, string[at]) - digits);
        if (at % 4)
            *next++ = (char)(bits >> (6 - 2 * (at % 4)));
    }
    return true;
}
