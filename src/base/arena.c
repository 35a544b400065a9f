/* Memory that is freed all at once. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/doubt.h"

enum { CHUNK_BYTES = 32 * 1024 };

struct arena_chunk {
    struct arena_chunk *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    struct arena_chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < size) {
        size_t room = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        chunk = malloc(sizeof *chunk + room);
        doubt_note(chunk ? 0 : -1, NULL);
        if (!chunk)
            return NULL;
        *chunk = (struct arena_chunk){ .next = arena->chunks, .size = room };
        arena->chunks = chunk;
    }
    chunk->used += size;
    return memset(chunk->bytes + chunk->used - size, 0, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char small[256];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < sizeof small)
        return arena_strndup(arena, small, (size_t)length);
    char *text = length < 0 ? NULL : arena_alloc(arena, (size_t)length + 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_list_add(struct arena *arena, void *items_address, size_t *count, size_t *capacity, size_t item_size)
{
    char *items;

    memcpy(&items, items_address, sizeof items);
    if (*count == *capacity) {
        size_t wanted = *capacity ? 2 * *capacity : 8;
        char *larger = arena_alloc(arena, wanted * item_size);
        if (!larger)
            return NULL;
        if (*count)
            memcpy(larger, items, *count * item_size);
        items = larger;
        memcpy(items_address, &items, sizeof items);
        *capacity = wanted;
    }
    return memset(items + (*count)++ * item_size, 0, item_size);
}

int string_list_add(struct arena *arena, string_list *list, const char *text)
{
    const char **slot = text ? LIST_ADD(arena, *list) : NULL;
    if (!slot)
        return -1;
    *slot = text;
    return 0;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_list_sort(string_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

bool string_list_has_sorted(const string_list *list, const char *text)
{
    return list->count && bsearch(&text, list->items, list->count, sizeof *list->items, compare_strings);
}
