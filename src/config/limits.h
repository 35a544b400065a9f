/* Limits on what a command may use. 0 is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum limit { LIMIT_MEMORY, LIMIT_FILE_SIZE, LIMIT_PROCESSES, LIMIT_CPU, LIMIT_COUNT };

struct limits {
    uint64_t values[LIMIT_COUNT]; /* In bytes, processes and seconds. */
};

const char *limit_name(enum limit limit);
/* Sets the limit of this name. Gives NULL, or what should have been given. */
const char *limits_parse(struct limits *limits, const char *name, const char *value);
bool limits_are_set(const struct limits *limits);
/* Whether `limits` allows nothing that `other` does not. */
bool limits_are_within(const struct limits *limits, const struct limits *other);
