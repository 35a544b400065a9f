/* Base64. */
#include "base/base64.h"

#include "support/test.h"

static const char *const vectors[][2] = {
    { "", "" }, { "f", "Zg==" }, { "fo", "Zm8=" }, { "foo", "Zm9v" }, { "\xff\xfe\xfd\xfc", "//79/A==" },
};

TEST_EACH(known_bytes_have_known_spellings, vectors)
{
    AUTO_TEXT struct text encoded = { 0 };

    base64_encode(&encoded, vectors[_i][0], strlen(vectors[_i][0]));
    ck_assert_str_eq(text_string(&encoded), vectors[_i][1]);
}

TEST_TIMES(any_bytes_come_back, 8)
{
    AUTO_TEXT struct text encoded = { 0 };
    AUTO_TEXT struct text decoded = { 0 };
    size_t length = 300 + (size_t)_i;
    char bytes[320];

    random_seed(_i);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)random_below(256);
    base64_encode(&encoded, bytes, length);
    ck_assert(base64_decode(&decoded, encoded.bytes));
    ck_assert_uint_eq(decoded.length, length);
    ck_assert_mem_eq(decoded.bytes, bytes, length);
}

static const char *const malformed[] = { "Zg", "Zg=", "Z===", "Zg==Zg==", "Zm9v\n", "Zm-_", "====" };

TEST_EACH(other_text_is_refused, malformed)
{
    AUTO_TEXT struct text decoded = { 0 };
    ck_assert(!base64_decode(&decoded, malformed[_i]));
}
