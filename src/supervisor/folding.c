/* Other spellings of protected names, on file systems that ignore case. */
#include "supervisor/folding.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "base/path.h"

enum { SAMPLES = 8 };

/* The characters outside ASCII that Unicode folds into it, and those that HFS+ skips. '?' stands for any byte. */
static const struct {
    const char *bytes, *folded;
} foldings[] = {
    { "\xc5\xbf", "s" },      { "\xe2\x84\xaa", "k" },   { "\xc3\x9f", "ss" },      { "\xe1\xba\x9e", "ss" },
    { "\xc4\xb0", "i" },      { "\xc4\xb1", "i" },       { "\xef\xac\x80", "ff" },  { "\xef\xac\x81", "fi" },
    { "\xef\xac\x82", "fl" }, { "\xef\xac\x83", "ffi" }, { "\xef\xac\x84", "ffl" }, { "\xef\xac\x85", "st" },
    { "\xef\xac\x86", "st" }, { "\xe2\x80?", "" },       { "\xe2\x81?", "" },       { "\xef\xbb\xbf", "" },
    { "\xc2\xad", "" },       { "\xcd\x8f", "" },        { "\xef\xb8?", "" },
};

static size_t fold_character(const char *name, size_t length, char **out)
{
    for (size_t i = 0; (unsigned char)*name > 0x7f && i < COUNT_OF(foldings); i++) {
        const char *bytes = foldings[i].bytes;
        if (strlen(bytes) <= length && memcmp(name, bytes, strcspn(bytes, "?")) == 0) {
            *out = stpcpy(*out, foldings[i].folded);
            return strlen(bytes);
        }
    }
    *(*out)++ = (char)tolower((unsigned char)*name);
    return 1;
}

/* No folding makes a name longer. FAT and Windows drop dots and spaces at the end. */
static void fold(const char *name, size_t length, char out[NAME_MAX + 1])
{
    char *end = out;

    for (size_t used = 0; used < length;)
        used += fold_character(name + used, length - used, &end);
    while (end > out && (end[-1] == '.' || end[-1] == ' '))
        end--;
    *end = '\0';
}

bool folding_may_be_same(const char *name, size_t length, const char *other)
{
    char folded[NAME_MAX + 1];
    char other_folded[NAME_MAX + 1];

    if (length > NAME_MAX || strlen(other) > NAME_MAX)
        return false;
    fold(name, length, folded);
    fold(other, strlen(other), other_folded);
    return text_equal(folded, other_folded);
}

/* One name that is not found in the other case proves that case counts. With no such proof, it does not. */
static bool ignores_case(const struct supervisor *supervisor, const struct node *directory)
{
    AUTO_DIR struct dir dir;
    char flipped[PATH_MAX];

    dir_open(&dir, supervisor->root_fd, directory->parent ? directory->path + 1 : ".");
    for (int sampled = 0; sampled < SAMPLES && dir_next(&dir); sampled++)
        if (path_copy(flipped, dir.name) == 0 && path_flip_case(flipped) &&
            file_type_at(dir.fd, flipped) == FILE_ABSENT)
            return false;
    return true;
}

static const struct node *find_twin(const struct supervisor *supervisor, const struct node *directory, const char *name,
                                    size_t length)
{
    char first = (char)tolower((unsigned char)*name);

    EACH_CHILD(child, directory)
        if ((first == tolower((unsigned char)*child->name) || (unsigned char)first > 0x7f) &&
            folding_may_be_same(name, length, child->name))
            return ignores_case(supervisor, directory) ? child : NULL;
    return NULL;
}

void folding_respell(const struct supervisor *supervisor, char path[PATH_MAX])
{
    const struct node *node = supervisor->policy->root;
    const char *rest = path;
    bool is_twin = false;
    char respelt[PATH_MAX];
    char name[NAME_MAX + 1];

    for (size_t length; node->protected_below && (length = path_component(&rest)) && length <= NAME_MAX;
         rest += length) {
        *(char *)mempcpy(name, rest, length) = '\0';
        const struct node *exact = policy_child(supervisor->policy, node, name);
        const struct node *child = exact ? exact : find_twin(supervisor, node, name, length);
        if (!child)
            break;
        is_twin |= !exact;
        node = child;
    }
    /* Only what is writable, so that a respelling never allows more. */
    if (!is_twin || policy_decide(supervisor->policy, path).level != LEVEL_WRITE)
        return;
    rest += strspn(rest, "/");
    if ((*rest ? path_join(respelt, node->path, rest) : path_copy(respelt, node->path)) < 0)
        path[0] = '\0';
    else
        path_copy(path, respelt);
}
