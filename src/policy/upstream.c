/* The user's own proxies. */
#include "policy/upstream.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { HTTPS_PORT = 443, SOCKS_PORT = 1080, MAX_SOCKS_SECRET_BYTES = 255 };

/* The first of the names, which end with NULL, that has a value. */
static const char *find(char *const *environment, const char *const *names, const char **variable)
{
    for (; *names; names++) {
        size_t length = strlen(*names);
        for (char *const *entry = environment; *entry; entry++) {
            if (strncmp(*entry, *names, length) == 0 && (*entry)[length] == '=' && (*entry)[length + 1]) {
                *variable = *names;
                return *entry + length + 1;
            }
        }
    }
    return NULL;
}

static const char *unescape(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_strndup(arena, text, length);
    char *to = copy;

    for (const char *at = copy; at && *at; at++) {
        bool is_escape = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *to++ = (char)(is_escape ? strtol((char[]){ at[1], at[2], '\0' }, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    if (to)
        *to = '\0';
    return copy;
}

static enum upstream_kind kind_of(const char **url)
{
    static const struct {
        const char *scheme;
        enum upstream_kind kind;
    } schemes[] = { { "http://", UPSTREAM_HTTP }, { "socks5://", UPSTREAM_SOCKS }, { "socks5h://", UPSTREAM_SOCKS } };

    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (strncasecmp(*url, schemes[i].scheme, strlen(schemes[i].scheme)) == 0) {
            *url += strlen(schemes[i].scheme);
            return schemes[i].kind;
        }
    }
    return strstr(*url, "://") ? UPSTREAM_UNUSABLE : UPSTREAM_HTTP;
}

static int read_one(struct arena *arena, char *const *environment, const char *const *names, struct upstream *out)
{
    const char *url = find(environment, names, &out->variable);

    if (!url)
        return 0;
    out->kind = kind_of(&url);
    const char *at = strrchr(url, '@');
    if (at) {
        size_t user = strcspn(url, ":");
        bool has_password = url + user < at;
        out->user = unescape(arena, url, has_password ? user : (size_t)(at - url));
        out->password = has_password ? unescape(arena, url + user + 1, (size_t)(at - url) - user - 1) : "";
        if (!out->user || !out->password)
            return -1;
        url = at + 1;
    }
    if (!target_parse(url, strcspn(url, "/"), out->kind == UPSTREAM_SOCKS ? SOCKS_PORT : HTTP_PORT, &out->where) ||
        (at && out->kind == UPSTREAM_SOCKS &&
         (strlen(out->user) > MAX_SOCKS_SECRET_BYTES || strlen(out->password) > MAX_SOCKS_SECRET_BYTES)))
        out->kind = UPSTREAM_UNUSABLE;
    return 0;
}

static int skip(struct arena *arena, struct upstreams *out, const char *text)
{
    return !text || (host_rules_add(arena, &out->skipped, text) < 0 && errno == ENOMEM) ? -1 : 0;
}

/* As curl reads it: a name stands for those beneath it too. What cannot be read matches nothing. */
static int read_skipped(struct arena *arena, const char *list, struct upstreams *out)
{
    for (size_t length; list && (length = strcspn(list += strspn(list, ", "), ", ")); list += length) {
        const char *word = arena_strndup(arena, list, length);
        if (!word)
            return -1;
        out->skips_all |= text_equal(word, "*");
        word += strspn(word, "*.");
        if (skip(arena, out, word) < 0 || skip(arena, out, arena_printf(arena, "*.%s", word)) < 0)
            return -1;
    }
    return 0;
}

int upstreams_read(struct arena *arena, char *const *environment, const struct hosts *hosts, struct upstreams *out)
{
    static const char *const http[] = { "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", NULL };
    static const char *const https[] = { "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", NULL };
    static const char *const none[] = { "no_proxy", "NO_PROXY", NULL };
    const char *variable;

    *out = (struct upstreams){ 0 };
    if (read_one(arena, environment, http, &out->http) < 0 || read_one(arena, environment, https, &out->https) < 0)
        return -1;
    if (!upstreams_exist(out))
        return 0;
    /* The proxy would look such a name up, and go somewhere else. */
    EACH(pin, hosts->pins)
        if (skip(arena, out, pin->name) < 0)
            return -1;
    return read_skipped(arena, find(environment, none, &variable), out);
}

bool upstreams_exist(const struct upstreams *upstreams)
{
    return upstreams->http.kind || upstreams->https.kind;
}

const struct upstream *upstream_for(const struct upstreams *upstreams, const struct target *target,
                                    enum traffic traffic)
{
    bool may_be_http = traffic == TRAFFIC_UNKNOWN && target->port != HTTPS_PORT;
    bool is_http = traffic == TRAFFIC_HTTP || (may_be_http && (target->port == HTTP_PORT || !upstreams->https.kind));
    const struct upstream *upstream = is_http ? &upstreams->http : &upstreams->https;

    if (!upstream->kind || upstreams->skips_all || target_is_loopback(target))
        return NULL;
    EACH(rule, upstreams->skipped)
        if (host_rule_matches(rule, target))
            return NULL;
    return upstream;
}
