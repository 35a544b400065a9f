/* The encodings in which editors save text. iconv() would need shared libraries. */
#include "config/encoding.h"

#include <string.h>

enum { MARK = 0xfeff, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALVES_END = 0xe000, PLANE = 0x10000, LAST = 0x10ffff };

static const char utf8_mark[] = "\xef\xbb\xbf";

static uint32_t read_unit(const char *bytes, struct encoding encoding)
{
    uint32_t unit = 0;

    for (size_t i = 0; i < encoding.unit_bytes; i++)
        unit = unit << 8 | (unsigned char)bytes[encoding.is_big_endian ? i : encoding.unit_bytes - 1 - i];
    return unit;
}

/* Without a mark, the first character tells: in JSON it is ASCII. */
static struct encoding detect(const char *bytes, size_t length)
{
    static const struct encoding wide[] = {
        { 4, false, false }, { 4, true, false }, { 2, false, false }, { 2, true, false }
    };

    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        uint32_t first = length >= wide[i].unit_bytes ? read_unit(bytes, wide[i]) : 0;
        if (first == MARK || (first > 0 && first < 0x80))
            return (struct encoding){ wide[i].unit_bytes, wide[i].is_big_endian, first == MARK };
    }
    return (struct encoding){ 1, false, length >= strlen(utf8_mark) && !memcmp(bytes, utf8_mark, strlen(utf8_mark)) };
}

bool encoding_decode(const char *bytes, size_t length, struct encoding *found, struct text *out)
{
    struct encoding encoding = *found = detect(bytes, length);
    size_t step = encoding.unit_bytes;
    size_t at = !encoding.has_mark ? 0 : step == 1 ? strlen(utf8_mark) : step;

    text_append(out, bytes + at, step == 1 ? length - at : 0);
    for (; step > 1 && at + step <= length; at += step) {
        uint32_t point = read_unit(bytes + at, encoding);
        uint32_t next = step == 2 && at + 2 * step <= length ? read_unit(bytes + at + step, encoding) : 0;
        if (point >= HIGH_HALF && point < LOW_HALF && next >= LOW_HALF && next < HALVES_END) {
            point = PLANE + ((point - HIGH_HALF) << 10) + (next - LOW_HALF);
            at += step;
        }
        if (point > LAST || (point >= HIGH_HALF && point < HALVES_END))
            return false;
        text_add_character(out, point);
    }
    return step == 1 || at == length;
}

static void add_unit(struct text *out, uint32_t unit, struct encoding encoding)
{
    for (size_t i = 0; i < encoding.unit_bytes; i++)
        text_append(out, &(char){ (char)(unit >> 8 * (encoding.is_big_endian ? encoding.unit_bytes - 1 - i : i)) }, 1);
}

void encoding_encode(const struct text *utf8, struct encoding encoding, struct text *out)
{
    const char *rest = text_string(utf8);
    uint32_t point;

    out->failed |= utf8->failed;
    if (encoding.unit_bytes <= 1) {
        text_add(out, encoding.has_mark ? utf8_mark : "");
        text_append(out, rest, utf8->length);
        return;
    }
    if (encoding.has_mark)
        add_unit(out, MARK, encoding);
    for (size_t length; *rest && (length = text_decode(rest, &point)); rest += length) {
        bool is_pair = encoding.unit_bytes == 2 && point >= PLANE;
        if (is_pair)
            add_unit(out, HIGH_HALF + ((point - PLANE) >> 10), encoding);
        add_unit(out, is_pair ? LOW_HALF + (point & 0x3ff) : point, encoding);
    }
}
