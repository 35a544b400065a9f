/*
 * race rewrite|swap CALL GOOD BAD
 * Makes one call over and over while a second thread changes what its path means, and prints how often it worked and
 * how often it failed. "rewrite" flips the path's text between GOOD and BAD. "swap" exchanges the entries "a" and "b"
 * in the directory BAD while the path stays GOOD.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { ROUNDS = 2000 };

static struct sockaddr_un address = { .sun_family = AF_UNIX };
static char *const path = address.sun_path;
static const char *good, *bad;

static void set_path(const char *text)
{
    for (size_t i = 0; i == 0 || text[i - 1]; i++)
        ((volatile char *)path)[i] = text[i];
}

/* Each text stands for a while, or nearly every call would see a mixture of the two. */
static void linger(void)
{
    for (volatile int spins = 0; spins < 500; spins++) {
    }
}

static void *rewrite(void *unused)
{
    for (;;) {
        set_path(bad);
        linger();
        set_path(good);
        linger();
    }
    return unused;
}

static void *swap(void *unused)
{
    int directory = open(bad, O_PATH);

    for (;;)
        renameat2(directory, "a", directory, "b", RENAME_EXCHANGE);
    return unused;
}

static bool close_if_open(int fd)
{
    return fd >= 0 && close(fd) == 0;
}

static bool try_append(void)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
    bool written = fd >= 0 && write(fd, "x", 1) == 1;

    return close_if_open(fd) && written;
}

/* What it reads is copied to standard error. */
static bool try_read(void)
{
    char text[64];
    int fd = open(path, O_RDONLY);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);

    return close_if_open(fd) && length >= 0 && write(STDERR_FILENO, text, (size_t)length) == length;
}

static bool try_socket(bool connects)
{
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    const struct sockaddr *to = (const struct sockaddr *)&address;
    bool sent = connects ? connect(fd, to, sizeof address) == 0 && write(fd, "x", 1) == 1
                         : sendto(fd, "x", 1, 0, to, sizeof address) == 1;

    return close_if_open(fd) && sent;
}

static bool try_call(const char *call)
{
    static const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };

    if (strcmp(call, "append") == 0)
        return try_append();
    if (strcmp(call, "read") == 0)
        return try_read();
    if (strcmp(call, "connect") == 0 || strcmp(call, "sendto") == 0)
        return try_socket(strcmp(call, "connect") == 0);
    if (strcmp(call, "empty") == 0)
        return close_if_open(open(path, O_RDONLY | O_TRUNC));
    if (strcmp(call, "truncate") == 0)
        return truncate(path, 0) == 0;
    if (strcmp(call, "chmod") == 0)
        return chmod(path, 0600) == 0;
    if (strcmp(call, "times") == 0)
        return utimensat(AT_FDCWD, path, long_ago, 0) == 0;
    if (strcmp(call, "setxattr") == 0)
        return setxattr(path, "user.a", "x", 1, 0) == 0;
    if (strcmp(call, "rename") == 0)
        return close_if_open(creat("source", 0644)) && rename("source", path) == 0;
    return strcmp(call, "unlink") == 0 && (try_append(), unlink(path) == 0);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int worked = 0;
    int failed = 0;

    if (argc != 5 || strlen(argv[3]) >= sizeof address.sun_path || strlen(argv[4]) >= sizeof address.sun_path)
        return 2;
    good = argv[3];
    bad = argv[4];
    set_path(good);
    if (pthread_create(&thread, NULL, strcmp(argv[1], "swap") == 0 ? swap : rewrite, NULL) != 0)
        return 2;
    /* On a busy machine the other thread may not have run yet. */
    int most_rounds = strcmp(good, bad) == 0 ? 1 : 50 * ROUNDS;
    for (int round = 0; round < most_rounds && (round < ROUNDS || !worked || !failed); round++)
        try_call(argv[2]) ? worked++ : failed++;
    printf("%d %d\n", worked, failed);
    return 0;
}
