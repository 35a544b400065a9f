/* A configuration file as people save it: JSON with comments and trailing commas, in any Unicode encoding. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/value.h"
#include "config/encoding.h"

enum { DOCUMENT_MAX_BYTES = 1 << 20, DOCUMENT_MAX_DEPTH = 32 };

/* A key of the outermost object, or of an object directly in it. The offsets are into the document's `text`. */
struct member {
    size_t key, key_end, value;
    bool is_nested;
};

struct document {
    struct arena arena;
    const char *path;
    bool is_regular;
    struct text stored; /* The bytes as they were read. */
    struct encoding encoding;
    struct text text; /* In UTF-8. */
    char *plain;      /* The same, with spaces for comments and trailing commas. */
    LIST_OF(struct member) members;
    json_t *root; /* Always an object. */
};

void document_free(struct document *document);
#define AUTO_DOCUMENT __attribute__((cleanup(document_free)))

/* Both fill in a zeroed document that has its `path`. Only a file that the user named may be a pipe. */
int document_read(struct document *document, bool may_be_pipe, struct cordon_error *err);
int document_parse(struct document *document, struct cordon_error *err);

/* `parent` is NULL for a key of the outermost object. */
const struct member *document_find(const struct document *document, const char *parent, const char *key);
int document_line_at(const struct document *document, size_t offset);
