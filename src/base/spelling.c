/* Finds the known word that a mistyped one was probably meant to be. */
#include "base/spelling.h"

#include <string.h>

enum { MAX_LENGTH = 40, MAX_DISTANCE = 2 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
    size_t row[MAX_LENGTH + 1];

    for (size_t k = 0; k <= b_length; k++)
        row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= b_length; k++) {
            size_t replaced = diagonal + (*a != b[k - 1]);
            diagonal = row[k];
            row[k] = smaller(replaced, smaller(row[k], row[k - 1]) + 1);
        }
    }
    return row[b_length];
}

void spelling_consider(struct nearest *nearest, const char *word)
{
    size_t length = strlen(word);

    if (length <= MAX_DISTANCE || length > MAX_LENGTH)
        return;
    size_t distance = edit_distance(nearest->typed, word, length);
    /* As when a key is given the name of its option. */
    if (nearest->takes_any && distance > 1 && strlen(nearest->typed) > MAX_DISTANCE &&
        strncmp(word, nearest->typed, strlen(nearest->typed)) == 0)
        distance = 1;
    if ((distance <= MAX_DISTANCE || nearest->takes_any) && (!nearest->word || distance < nearest->distance)) {
        nearest->word = word;
        nearest->distance = distance;
    }
}
