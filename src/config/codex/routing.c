/* Codex's proxy routing: the only way out is to the proxies on the loopback that the environment names. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/value.h"
#include "config/codex/parser.h"
#include "config/network.h"

enum { HTTPS_PORT = 443, SOCKS_PORT = 1080 };

/* 0.105 takes any case. 0.177 takes capitals, and small letters where tools look for those. */
static const struct variable {
    const char *name;
    bool has_small_form, is_new;
} variables[] = {
    { "HTTP_PROXY", .has_small_form = true },
    { "HTTPS_PROXY", .has_small_form = true },
    { "ALL_PROXY", .has_small_form = true },
    { "FTP_PROXY", .has_small_form = true },
    { "WS_PROXY", .has_small_form = true, .is_new = true },
    { "WSS_PROXY", .has_small_form = true, .is_new = true },
    { "NPM_CONFIG_PROXY", .has_small_form = true },
    { "NPM_CONFIG_HTTP_PROXY", .has_small_form = true },
    { "NPM_CONFIG_HTTPS_PROXY", .has_small_form = true },
    { .name = "YARN_HTTP_PROXY" },
    { .name = "YARN_HTTPS_PROXY" },
    { .name = "BUNDLE_HTTP_PROXY" },
    { .name = "BUNDLE_HTTPS_PROXY" },
    { .name = "DOCKER_HTTP_PROXY" },
    { .name = "DOCKER_HTTPS_PROXY" },
    { .name = "PIP_PROXY" },
};

static bool names_a_proxy(const char *entry, size_t length, bool is_managed)
{
    bool is_small = true;

    for (size_t i = 0; i < length; i++)
        is_small &= !isupper((unsigned char)entry[i]);
    for (const struct variable *known = variables; known < variables + COUNT_OF(variables); known++)
        if (strncasecmp(known->name, entry, length) == 0 && !known->name[length])
            return is_managed ? strncmp(known->name, entry, length) == 0 || (is_small && known->has_small_form)
                              : !known->is_new;
    return false;
}

static uint16_t usual_port(const char *url)
{
    static const char *const socks[] = { "socks4://", "socks4a://", "socks5://", "socks5h://" };

    for (size_t i = 0; i < COUNT_OF(socks); i++)
        if (strncasecmp(url, socks[i], strlen(socks[i])) == 0)
            return SOCKS_PORT;
    return strncasecmp(url, "https://", strlen("https://")) == 0 ? HTTPS_PORT : HTTP_PORT;
}

/* 0 unless the URL's host is 127.0.0.1 or localhost. */
static uint16_t loopback_port(const char *url)
{
    url += strspn(url, " \t");
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : url;
    const char *end = host + strcspn(host, "/\\?# \t");
    const char *at = memrchr(host, '@', (size_t)(end - host));
    struct target target;

    host = at ? at + 1 : host;
    if (*host == '[' || !target_parse(host, (size_t)(end - host), usual_port(url), &target))
        return 0;
    bool is_here = target.name[0] ? text_equal(target.name, "localhost") : address_equal(&target.address, loopbacks);
    return is_here ? target.port : 0;
}

static bool lists_port(const json_t *ports, uint16_t port)
{
    for (size_t i = 0; i < json_array_size(ports); i++)
        if (json_integer_value(json_array_get(ports, i)) == port)
            return true;
    return false;
}

static int open_route(struct arena *arena, uint16_t port, struct settings *settings, struct cordon_error *err)
{
    const char *wanted = network_add(arena, settings, ALLOWED_PORTS, arena_printf(arena, "%u", port));

    if (wanted && *wanted)
        return error_set(err, CORDON_E_GATEWAY, "too many proxies are named; give %s", wanted);
    return wanted ? error_no_memory(err) : 0;
}

/* `listed` is NULL for 0.105, which has no list. */
static int open_routes(struct arena *arena, const json_t *listed, struct settings *settings, struct cordon_error *err)
{
    for (char *const *entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        bool is_proxy = (*entry)[length] && names_a_proxy(*entry, length, listed);
        uint16_t port = is_proxy ? loopback_port(*entry + length + 1) : 0;
        if (port && listed && !lists_port(listed, port))
            return error_set(err, CORDON_E_GATEWAY,
                             "%.*s names port %u, which --managed-network does not list; add it to \"loopbackPorts\", "
                             "or unset the variable",
                             (int)length, *entry, port);
        if (port && open_route(arena, port, settings, err) < 0)
            return -1;
    }
    if (settings->hosts.ports.count)
        return 0;
    return error_set(err, CORDON_E_GATEWAY,
                     "routing through a proxy needs one at 127.0.0.1 or localhost; name it in HTTP_PROXY, HTTPS_PROXY "
                     "or ALL_PROXY");
}

int codex_route_to_any_proxy(struct arena *arena, struct settings *settings, struct cordon_error *err)
{
    return open_routes(arena, NULL, settings, err);
}

static bool is_port_list(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *port = json_array_get(value, i);
        if (!json_is_integer(port) || json_integer_value(port) < 0 || json_integer_value(port) > UINT16_MAX)
            return false;
    }
    return json_is_array(value);
}

/* On Linux, Codex's helper makes nothing of "allowUnixSockets", and the command's own servers always work here. */
static int check_context(const struct codex_parser *parser, json_t *root)
{
    static const char all_sockets[] = "dangerouslyAllowAllUnixSockets";
    const json_t *ports = json_object_get(root, "loopbackPorts");
    const json_t *sockets = json_object_get(root, "allowUnixSockets");
    bool opens_sockets = false;

    if (codex_check_keys(parser, root, NAMES("loopbackPorts", "allowLocalBinding", "allowUnixSockets", all_sockets)) ||
        codex_read_flag(parser, root, "allowLocalBinding", &(bool){ false }) < 0 ||
        codex_read_flag(parser, root, all_sockets, &opens_sockets) < 0)
        return -1;
    if (ports && !is_port_list(ports))
        return codex_refuse(parser, "loopbackPorts", "a list of ports");
    if (sockets && !value_is_string_list(sockets))
        return codex_refuse(parser, "allowUnixSockets", "a list of paths");
    if (opens_sockets)
        return error_set(parser->reading->err, CORDON_E_UNSUPPORTED,
                         "cordon does not open all of the host's Unix sockets; drop \"%s\"", all_sockets);
    return 0;
}

int codex_route_to_managed_proxies(struct reading *reading, struct settings *settings)
{
    /* Codex's helper hides it from the command, and sends it to the proxy ahead of each connection. */
    static const char token[] = "CODEX_NETWORK_PROXY_ATTRIBUTION";
    json_t *root = reading->document->root;
    const json_t *ports = json_object_get(root, "loopbackPorts");

    if (check_context(&(struct codex_parser){ .reading = reading, .object = "the network" }, root) < 0)
        return -1;
    if (getenv(token))
        return error_set(reading->err, CORDON_E_UNSUPPORTED, "cordon cannot pass %s on to the proxy; unset it", token);
    return json_array_size(ports) ? open_routes(reading->arena, ports, settings, reading->err) : 0;
}
