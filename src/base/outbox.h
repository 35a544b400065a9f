/* Bytes that wait for a descriptor that does not block. */
#pragma once

#include "base/text.h"

struct outbox {
    struct text text; /* Append to it. */
    size_t sent;
};

size_t outbox_waiting(const struct outbox *outbox);
/* Writes as much as `fd` takes now. Returns -1 with errno if it will take no more, ever. */
int outbox_flush(struct outbox *outbox, int fd);
void outbox_free(struct outbox *outbox);
