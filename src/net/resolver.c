/* Real lookups, and the host's files about them. */
#include "net/resolver.h"

#include <fcntl.h>
#include <pthread.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"

enum { MAX_FILE_BYTES = 16 << 20, KEPT_ANSWERS = 128, FOUND_KEPT_MS = 30 * 1000, MISSING_KEPT_MS = 1000 };

static const char blanks[] = " \t\r";

static struct {
    struct arena arena;
    LIST_OF(struct pin) listed;
    string_list domains;
    unsigned long least_dots; /* With fewer, a name is tried with the search domains first. */
} files = { .least_dots = 1 };

static void keep_listed(void *unused, const char *first, char **rest)
{
    struct address address;
    char name[HOST_NAME_BYTES];

    (void)unused;
    if (!address_parse(first, strlen(first), &address))
        return;
    for (const char *word; (word = strtok_r(NULL, blanks, rest));) {
        const char *kept = target_parse_name(word, strlen(word), name) ? arena_strdup(&files.arena, name) : NULL;
        struct pin *entry = kept ? LIST_ADD(&files.arena, files.listed) : NULL;
        if (entry)
            *entry = (struct pin){ kept, address };
    }
}

static void keep_setting(void *unused, const char *first, char **rest)
{
    bool names_domains = text_equal(first, "search") || text_equal(first, "domain");
    char name[HOST_NAME_BYTES];

    (void)unused;
    if (names_domains)
        files.domains.count = 0;
    for (const char *word; (word = strtok_r(NULL, blanks, rest));) {
        if (names_domains && target_parse_name(word, strlen(word), name))
            string_list_add(&files.arena, &files.domains, arena_strdup(&files.arena, name));
        if (text_equal(first, "options") && text_starts_with(word, "ndots:"))
            files.least_dots = strtoul(word + strlen("ndots:"), NULL, 10);
    }
}

static void read_lines(const char *path, void (*keep)(void *context, const char *first, char **rest), void *context)
{
    AUTO_ARENA struct arena arena = { 0 };
    char *content;

    if (fd_load(&arena, AT_FDCWD, path, MAX_FILE_BYTES, &content) < 0)
        return;
    for (char *line; (line = strsep(&content, "\n"));) {
        char *rest;
        line[strcspn(line, "#")] = '\0';
        const char *first = strtok_r(line, blanks, &rest);
        if (first)
            keep(context, first, &rest);
    }
}

static void read_files(void)
{
    read_lines("/etc/hosts", keep_listed, NULL);
    read_lines("/etc/resolv.conf", keep_setting, NULL);
}

static void need_files(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_files);
}

static void keep_server(void *servers, const char *first, char **rest)
{
    const char *word = text_equal(first, "nameserver") ? strtok_r(NULL, blanks, rest) : NULL;
    struct address address;

    if (word && address_parse(word, strcspn(word, "%"), &address))
        addresses_add(servers, &address);
}

/* The file is read each time, since it changes when the machine moves to another network. */
bool resolver_is_server(const struct address *address)
{
    struct addresses servers = { .count = 0 };

    read_lines("/etc/resolv.conf", keep_server, &servers);
    EACH(server, servers)
        if (address_equal(server, address))
            return true;
    return false;
}

const char *resolver_next_listed_name(const struct address *address, size_t *cursor)
{
    need_files();
    while (*cursor < files.listed.count)
        if (address_equal(&files.listed.items[(*cursor)++].address, address))
            return files.listed.items[*cursor - 1].name;
    return NULL;
}

bool resolver_strip_domain(const char *name, size_t number, char out[HOST_NAME_BYTES])
{
    unsigned long dots = 0;

    need_files();
    if (number >= files.domains.count || !name_is_beneath(name, files.domains.items[number]) ||
        !target_parse_name(name, strlen(name) - strlen(files.domains.items[number]), out))
        return false;
    for (const char *at = out; *at; at++)
        dots += *at == '.';
    return dots < files.least_dots;
}

bool resolver_add_domain(const char *name, size_t number, char out[HOST_NAME_BYTES])
{
    need_files();
    return number < files.domains.count &&
           snprintf(out, HOST_NAME_BYTES, "%s.%s", name, files.domains.items[number]) < HOST_NAME_BYTES;
}

/* Gives whether the name is there, in either family. */
static bool find_listed(const char *name, bool as_ipv6, struct addresses *out)
{
    bool is_listed = false;

    need_files();
    EACH(entry, files.listed) {
        bool is_it = text_equal(entry->name, name);
        if (is_it && address_is_ipv4(&entry->address) != as_ipv6)
            addresses_add(out, &entry->address);
        is_listed |= is_it;
    }
    return is_listed;
}

static struct answer {
    char name[HOST_NAME_BYTES];
    bool as_ipv6, searches, is_pending;
    int64_t until_ms;
    struct addresses addresses;
} answers[KEPT_ANSWERS];
static pthread_mutex_t answers_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;

/* The one for that question, or else the stalest, made over to it; or NULL if all are pending. */
static struct answer *answer_for(const char *name, bool as_ipv6, bool searches)
{
    struct answer *stalest = NULL;

    for (struct answer *answer = answers; answer < answers + KEPT_ANSWERS; answer++) {
        if (answer->as_ipv6 == as_ipv6 && answer->searches == searches && text_equal(answer->name, name))
            return answer;
        if (!answer->is_pending && (!stalest || answer->until_ms < stalest->until_ms))
            stalest = answer;
    }
    if (stalest) {
        *stalest = (struct answer){ .as_ipv6 = as_ipv6, .searches = searches };
        memcpy(stalest->name, name, strlen(name) + 1);
    }
    return stalest;
}

static struct addresses ask_server(const char *name, bool as_ipv6, bool searches)
{
    struct addresses found = { .count = 0 };
    uint8_t message[4096];
    int type = as_ipv6 ? DNS_TYPE_AAAA : DNS_TYPE_A;
    int length = searches ? res_search(name, DNS_CLASS_INTERNET, type, message, sizeof message)
                          : res_query(name, DNS_CLASS_INTERNET, type, message, sizeof message);

    if (length > 0)
        dns_read_addresses(message, (size_t)length < sizeof message ? (size_t)length : sizeof message, &found);
    return found;
}

/* Many connections to one host at once make one query. */
void resolver_find(const char *name, bool as_ipv6, bool searches, struct addresses *out)
{
    struct answer *answer;

    if (find_listed(name, as_ipv6, out))
        return;
    pthread_mutex_lock(&answers_lock);
    while (!(answer = answer_for(name, as_ipv6, searches)) || answer->is_pending)
        pthread_cond_wait(&answered, &answers_lock);
    if (answer->until_ms <= clock_since_boot_ms()) {
        answer->is_pending = true;
        pthread_mutex_unlock(&answers_lock);
        struct addresses found = ask_server(name, as_ipv6, searches);
        pthread_mutex_lock(&answers_lock);
        answer->addresses = found;
        answer->until_ms = clock_since_boot_ms() + (found.count ? FOUND_KEPT_MS : MISSING_KEPT_MS);
        answer->is_pending = false;
        pthread_cond_broadcast(&answered);
    }
    EACH(address, answer->addresses)
        addresses_add(out, address);
    pthread_mutex_unlock(&answers_lock);
}
