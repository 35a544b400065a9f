/* The names and values of limits. */
#include "config/limits.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char *limit_name(enum limit limit)
{
    static const char *const names[] = { "memory", "file-size", "processes", "cpu" };
    return names[limit];
}

static uint64_t parse_amount(const char *text, bool is_size)
{
    static const char units[] = "KMG";
    char *end;

    errno = 0;
    uint64_t amount = isdigit((unsigned char)*text) ? strtoull(text, &end, 10) : 0;
    if (!amount || errno || amount > INT64_MAX)
        return 0;
    const char *unit = is_size && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    return end[unit != NULL] || amount > (uint64_t)INT64_MAX >> shift ? 0 : amount << shift;
}

const char *limits_parse(struct limits *limits, const char *name, const char *value)
{
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        bool is_size = limit == LIMIT_MEMORY || limit == LIMIT_FILE_SIZE;
        if (!text_equal(name, limit_name(limit)))
            continue;
        if ((limits->values[limit] = parse_amount(value, is_size)))
            return NULL;
        return is_size ? "a number of bytes above 0, perhaps with K, M or G" : "a whole number above 0";
    }
    return "one of memory, file-size, processes and cpu, with a value";
}

bool limits_are_set(const struct limits *limits)
{
    return !limits_are_within(&(struct limits){ 0 }, limits);
}

bool limits_are_within(const struct limits *limits, const struct limits *other)
{
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (other->values[limit] && (!limits->values[limit] || limits->values[limit] > other->values[limit]))
            return false;
    return true;
}
