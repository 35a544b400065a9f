/* Finds the known word that a mistyped one was probably meant to be. */
#pragma once

#include <stddef.h>

struct nearest {
    const char *typed;
    const char *word; /* NULL while nothing is close. */
    size_t distance;
};

void spelling_consider(struct nearest *nearest, const char *word);
