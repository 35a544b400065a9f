/* Memory that is freed all at once. Every function gives NULL when memory runs out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

struct arena {
    struct arena_chunk *chunks;
};

void arena_free(struct arena *arena);
#define AUTO_ARENA __attribute__((cleanup(arena_free)))

void *arena_alloc(struct arena *arena, size_t size); /* Zeroed. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* A growing array in an arena. LIST_ADD gives a new zeroed item, and may move the earlier ones. */
#define LIST_OF(type)                                                                                                  \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define LIST_ADD(arena, list)                                                                                          \
    ((__typeof__((list).items))arena_list_add(arena, &(list).items, &(list).count, &(list).capacity,                   \
                                              sizeof *(list).items))
void *arena_list_add(struct arena *arena, void *items_address, size_t *count, size_t *capacity, size_t item_size);

typedef LIST_OF(const char *) string_list;

/* Gives -1 if memory runs out, or if `text` is NULL because it already has. */
int string_list_add(struct arena *arena, string_list *list, const char *text);
void string_list_sort(string_list *list);
bool string_list_has_sorted(const string_list *list, const char *text);
