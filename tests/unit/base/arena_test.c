/* Arenas and the lists that live in them. */
#include <stdalign.h>
#include <stdint.h>

#include "support/test.h"

TEST(allocations_are_zeroed_aligned_and_apart)
{
    AUTO_ARENA struct arena arena = { 0 };
    static const size_t sizes[] = { 1, 7, 16, 20000, 20000, 3, 100000, 5 };
    char *blocks[COUNT_OF(sizes)];

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blocks[i] = arena_alloc(&arena, sizes[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % alignof(max_align_t), 0);
        ck_assert(memcmp(blocks[i], (char[100000]){ 0 }, sizes[i]) == 0);
        memset(blocks[i], 'a' + (int)i, sizes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        ck_assert(memcmp(blocks[i], repeated(formatted("%c", 'a' + (int)i), sizes[i]), sizes[i]) == 0);
}

TEST(a_size_that_would_wrap_is_refused)
{
    ck_assert_ptr_null(arena_alloc(&test_arena, SIZE_MAX));
    ck_assert_ptr_null(arena_alloc(&test_arena, SIZE_MAX - 8));
}

TEST(a_freed_arena_can_be_used_again)
{
    AUTO_ARENA struct arena arena = { 0 };

    arena_strdup(&arena, "first");
    arena_free(&arena);
    ck_assert_ptr_null(arena.chunks);
    ck_assert_str_eq(arena_strdup(&arena, "second"), "second");
}

TEST(strings_are_copied_and_terminated)
{
    ck_assert_str_eq(arena_strndup(&test_arena, "abcdef", 3), "abc");
    ck_assert_str_eq(arena_printf(&test_arena, "%s-%d", "a", 12), "a-12");
    ck_assert_uint_eq(strlen(arena_printf(&test_arena, "%s!", repeated("x", 70000))), 70001);
}

TEST(a_list_keeps_its_items_as_it_grows)
{
    LIST_OF(int) numbers = { 0 };
    int expected = 0;

    for (int i = 0; i < 1000; i++)
        *LIST_ADD(&test_arena, numbers) = i;
    EACH(number, numbers)
        ck_assert_int_eq(*number, expected++);
    ck_assert_int_eq(expected, 1000);
}

TEST(a_reused_list_slot_is_zeroed)
{
    LIST_OF(int) numbers = { 0 };

    *LIST_ADD(&test_arena, numbers) = 7;
    numbers.count = 0;
    const int *again = LIST_ADD(&test_arena, numbers);
    ck_assert_int_eq(*again, 0);
}

TEST(a_string_that_failed_to_be_made_is_not_listed)
{
    string_list list = { 0 };

    ck_assert_int_eq(string_list_add(&test_arena, &list, NULL), -1);
    ck_assert_uint_eq(list.count, 0);
}
