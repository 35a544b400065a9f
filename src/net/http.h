/* The head of a request to an HTTP proxy (RFC 9112). No I/O. */
#pragma once

#include "base/text.h"
#include "policy/upstream.h"

enum { HTTP_MAX_HEAD_BYTES = 64 * 1024 };

/* Its strings point into the head. */
struct http_request {
    struct target target;
    bool is_tunnel;
    const char *method, *path, *version;
    const char *fields; /* Lines, each ended by CRLF. */
    bool upgrades;
    bool is_chunked; /* Only the server can tell where its body ends. */
    uint64_t body_bytes;
};

/*
 * Changes `head`. With `known`, the client took the gateway for that server. Gives NULL, or what is wrong. It is
 * strict, so that no later reader can find a second request where this finds one.
 */
const char *http_parse_request(char *head, size_t length, const struct target *known, struct http_request *out);

/* The request for its server, or for `via` if that is not NULL. The connection is to close after it. */
void http_add_request(struct text *out, const struct http_request *request, const struct upstream *via);
void http_add_tunnel_request(struct text *out, const struct target *target, const struct upstream *via);
/* The head of a response, changed to say that the connection closes. */
void http_add_closing_answer(struct text *out, const char *head, size_t length);
/* 0 if it is no response. */
int http_status_of(const char *head);
/* `status` is "403 Forbidden", say. */
void http_add_error(struct text *out, const char *status, const char *explanation);
