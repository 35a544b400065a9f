/* Strings and random numbers for tests. */
#include "support/test.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct arena test_arena;
static uint64_t random_state;

char *formatted(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    char *kept = arena_strdup(&test_arena, text);
    free(text);
    return kept;
}

char *repeated(const char *piece, size_t times)
{
    char *text = arena_alloc(&test_arena, strlen(piece) * times + 1);

    for (char *end = text; times > 0; times--)
        end = stpcpy(end, piece);
    return text;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sorted(string_list words)
{
    const char *joined = "";

    if (words.count)
        qsort(words.items, words.count, sizeof *words.items, compare_words);
    EACH(word, words)
        joined = formatted("%s%s%s", joined, *joined ? " " : "", *word);
    return joined;
}

void random_seed(int seed)
{
    random_state = (uint64_t)seed;
}

/* SplitMix64. */
size_t random_below(size_t limit)
{
    uint64_t mixed = random_state += 0x9e3779b97f4a7c15U;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (mixed ^ mixed >> 31) % limit;
}
