/* Bytes that wait for a descriptor that does not block. */
#include "base/outbox.h"

#include <errno.h>
#include <unistd.h>

enum { KEPT_BYTES = 1 << 20 };

size_t outbox_waiting(const struct outbox *outbox)
{
    return outbox->text.length - outbox->sent;
}

void outbox_free(struct outbox *outbox)
{
    text_free(&outbox->text);
    outbox->sent = 0;
}

int outbox_flush(struct outbox *outbox, int fd)
{
    if (outbox->text.failed) {
        errno = ENOMEM;
        return -1;
    }
    ssize_t written = outbox_waiting(outbox) ? write(fd, outbox->text.bytes + outbox->sent, outbox_waiting(outbox)) : 0;
    if (written < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : -1;
    outbox->sent += (size_t)written;
    if (!outbox_waiting(outbox) && outbox->text.capacity > KEPT_BYTES)
        outbox_free(outbox);
    /* Only once half has gone, so that moving the rest takes linear time in all. */
    if (outbox->sent >= outbox_waiting(outbox)) {
        text_drop_front(&outbox->text, outbox->sent);
        outbox->sent = 0;
    }
    return 0;
}
