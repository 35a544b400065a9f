/* Finds the known word that a mistyped one was probably meant to be. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct nearest {
    const char *typed;
    const char *word; /* NULL while nothing is close. */
    size_t distance;
    bool takes_any; /* The nearest is wanted however far off it is. */
};

void spelling_consider(struct nearest *nearest, const char *word);
