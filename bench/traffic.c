/*
 * A server and a client that cost little themselves.
 *   traffic serve                                 prints its port, and answers "GET /N" with N bytes
 *   traffic HOST PORT BYTES TIMES AT_ONCE [proxy] fetches, and prints the milliseconds that it took
 */
#include <err.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MAX_AT_ONCE = 4000, HEAD_BYTES = 2048 };

static char buffer[256 * 1024];

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void read_head(int fd, char head[HEAD_BYTES])
{
    size_t length = 0;
    ssize_t count;

    head[0] = '\0';
    while (!strstr(head, "\r\n\r\n") && (count = read(fd, head + length, HEAD_BYTES - 1 - length)) > 0)
        head[length += (size_t)count] = '\0';
}

static void answer(int fd)
{
    char head[HEAD_BYTES];

    read_head(fd, head);
    long left = strchr(head, '/') ? number(strchr(head, '/') + 1) : 0;
    for (ssize_t count = 1; left > 0 && count > 0; left -= count)
        count = send(fd, buffer, left < (long)sizeof buffer ? (size_t)left : sizeof buffer, MSG_NOSIGNAL);
    close(fd);
}

static int serve(void)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0)
        err(1, "cannot listen");
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;)
        answer(fd);
    err(1, "cannot accept");
}

/* PROXY_LOGIN is the user and password of the URL, in base64. */
static struct addrinfo *find_proxy(const char *host, const char *port, char tunnel[HEAD_BYTES])
{
    const char *url = getenv("http_proxy");
    const char *login = getenv("PROXY_LOGIN");
    struct addrinfo *found;

    if (!url)
        errx(1, "http_proxy is not set");
    char *name = strdup(strchr(url, '@') ? strchr(url, '@') + 1 : url + strlen("http://"));
    char *service = name;
    strsep(&service, ":");
    if (getaddrinfo(name, service, &(struct addrinfo){ .ai_family = AF_INET, .ai_socktype = SOCK_STREAM }, &found))
        errx(1, "cannot find the proxy");
    free(name);
    snprintf(tunnel, HEAD_BYTES, "CONNECT %s:%s HTTP/1.1\r\nHost: %s:%s\r\nProxy-Authorization: Basic %s\r\n\r\n", host,
             port, host, port, login ? login : "");
    return found;
}

static int open_one(const struct addrinfo *to, const char *tunnel)
{
    int fd = socket(to->ai_family, SOCK_STREAM, 0);
    char head[HEAD_BYTES];

    if (connect(fd, to->ai_addr, to->ai_addrlen) < 0 || (*tunnel && write(fd, tunnel, strlen(tunnel)) < 0))
        err(1, "cannot connect");
    if (!*tunnel)
        return fd;
    read_head(fd, head);
    if (!strstr(head, " 200"))
        errx(1, "the proxy answered %.*s", (int)strcspn(head, "\r"), head);
    return fd;
}

static void fetch_at_once(const struct addrinfo *to, const char *tunnel, long bytes, long count)
{
    static int fds[MAX_AT_ONCE];

    for (long i = 0; i < count; i++)
        fds[i] = open_one(to, tunnel);
    for (long i = 0; i < count; i++)
        dprintf(fds[i], "GET /%ld HTTP/1.0\r\n\r\n", bytes);
    for (long i = 0; i < count; i++) {
        long total = 0;
        for (ssize_t length; (length = read(fds[i], buffer, sizeof buffer)) > 0;)
            total += length;
        if (total != bytes)
            errx(1, "got %ld bytes of %ld", total, bytes);
        close(fds[i]);
    }
}

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    char tunnel[HEAD_BYTES] = "";
    struct addrinfo *to;
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
    if (argc == 2)
        return serve();
    if (argc < 6 || number(argv[5]) > MAX_AT_ONCE)
        errx(2, "usage: traffic serve | traffic HOST PORT BYTES TIMES AT_ONCE [proxy]");
    if (argc > 6)
        to = find_proxy(argv[1], argv[2], tunnel);
    else if (getaddrinfo(argv[1], argv[2], &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &to))
        errx(1, "cannot find %s", argv[1]);
    double began_ms = now_ms();
    for (long left = number(argv[4]); left > 0; left--)
        fetch_at_once(to, tunnel, number(argv[3]), number(argv[5]));
    printf("%f\n", now_ms() - began_ms);
    return 0;
}
