/* Requests to the proxy, and what is passed on of them. */
#include "net/http.h"

#include "support/test.h"

static const struct upstream with_password = { UPSTREAM_HTTP, .user = "me", .password = "secret" };

static const char *passed_on(const char *head, const struct upstream *via, struct http_request *request)
{
    AUTO_TEXT struct text out = { 0 };
    const char *fault = http_parse_request(formatted("%s", head), strlen(head), NULL, request);

    if (fault)
        return NULL;
    http_add_request(&out, request, via);
    return formatted("%s", out.bytes);
}

TEST(a_request_goes_on_with_the_judged_host_and_no_field_of_this_hop)
{
    static const char head[] = "POST http://A.test?q HTTP/1.1\r\nHost: other.test\r\nproxy-authorization: mine\r\n"
                               "Connection: keep-alive, Content-Length\r\nContent-Length: 12 \r\nAccept: */*\r\n\r\n";
    struct http_request request;

    ck_assert_str_eq(passed_on(head, NULL, &request), "POST /?q HTTP/1.1\r\nHost: a.test\r\nContent-Length: 12 \r\n"
                                                      "Accept: */*\r\nConnection: close\r\n\r\n");
    ck_assert_str_eq(passed_on(head, &with_password, &request),
                     "POST http://a.test/?q HTTP/1.1\r\nHost: a.test\r\nProxy-Authorization: Basic bWU6c2VjcmV0\r\n"
                     "Content-Length: 12 \r\nAccept: */*\r\nConnection: close\r\n\r\n");
    ck_assert(!request.is_chunked && request.body_bytes == 12 && request.target.port == 80);
}

TEST(only_the_server_can_tell_where_a_chunked_or_upgraded_request_ends)
{
    struct http_request request;

    passed_on("PUT http://a.test/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", NULL, &request);
    ck_assert(request.is_chunked);
    assert_contains(passed_on("GET http://[::1]:81/ HTTP/1.1\r\nUpgrade: websocket\r\n\r\n", NULL, &request),
                    "Host: [::1]:81\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n");
    ck_assert(request.upgrades);
}

static const char *const bad_heads[] = {
    "\r\n\r\n",
    "GET\r\n\r\n",
    "GET http://a.test/\r\n\r\n",
    "GET http://a.test/ HTTP/2.0\r\n\r\n",
    "GET  http://a.test/ HTTP/1.1\r\n\r\n",
    "GET http://a.test/a\tb HTTP/1.1\r\n\r\n",
    "GET / HTTP/1.1\r\nHost: a.test\r\n\r\n",
    "GET https://a.test/ HTTP/1.1\r\n\r\n",
    "GET http://a.test@b.test/ HTTP/1.1\r\n\r\n",
    "GET http://a.test#.b.test/ HTTP/1.1\r\n\r\n",
    "GET http://a.test\\.b.test/ HTTP/1.1\r\n\r\n",
    "GET http://2130706433/ HTTP/1.1\r\n\r\n",
    "TRACE http://a.test/ HTTP/1.1\r\n\r\n",
    "Connect http://a.test/ HTTP/1.1\r\n\r\n",
    "CONNECT a.test HTTP/1.1\r\n\r\n",
    "CONNECT a.test:0 HTTP/1.1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\n\n",
    "GET http://a.test/ HTTP/1.1\r\nA: b\nGET http://b.test/ HTTP/1.1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nA: b\rC: d\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nA: b\r\n folded\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length : 1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length: +1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length: 1, 1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length: 99999999999999999999\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 1\r\n\r\n",
    "GET http://a.test/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
};

TEST_EACH(a_request_that_could_be_read_in_two_ways_is_refused, bad_heads)
{
    ck_assert_ptr_null(passed_on(bad_heads[_i], NULL, &(struct http_request){ 0 }));
}

TEST_TIMES(whatever_a_damaged_request_becomes_is_one_request, 4)
{
    static const char sound[] = "POST http://a.test:81/p HTTP/1.1\r\nContent-Length: 1\r\nA: b\r\n\r\n";
    static const char damage[] = "\r\n :/@\t[]a0";
    struct http_request request;
    int accepted = 0;

    random_seed(_i);
    for (int round = 0; round < 2000; round++) {
        char *head = formatted("%s", sound);
        for (size_t left = 1 + random_below(3); left > 0; left--)
            head[random_below(sizeof sound - 1)] = damage[random_below(sizeof damage - 1)];
        const char *out = passed_on(head, &with_password, &request);
        accepted += out != NULL;
        if (out && strlen(strstr(out, "\r\n\r\n")) != 4)
            ck_abort_msg("%s became %s", head, out);
    }
    ck_assert_int_gt(accepted, 0);
}

TEST(a_client_that_takes_the_gateway_for_its_server_gets_no_tunnel)
{
    static const char head[] = "CONNECT /@other.test:443 HTTP/1.1\r\n\r\n";
    struct target known = { "a.test", .port = 80 };

    ck_assert_ptr_nonnull(http_parse_request(formatted("%s", head), strlen(head), &known, &(struct http_request){ 0 }));
}

TEST(an_answer_is_made_to_close_its_connection)
{
    static const char head[] = "HTTP/1.1 200 OK\r\nconnection: keep-alive\r\nA: b\r\nKeep-Alive: 5\r\n\r\n";
    AUTO_TEXT struct text out = { 0 };

    http_add_closing_answer(&out, head, strlen(head));
    ck_assert_str_eq(out.bytes, "HTTP/1.1 200 OK\r\nConnection: close\r\nA: b\r\n\r\n");
}
