/* The plan's mount steps, as bubblewrap's options. */
#include <sys/stat.h>

#include "backend/runner/runner.h"
#include "base/path.h"

struct options {
    const struct sandbox *sandbox;
    string_list *words;
    bool has_own_dev;
};

static int add_words(struct options *options, const char *const *words)
{
    for (; *words; words++)
        if (string_list_add(options->sandbox->plan->policy->arena, options->words, *words) < 0)
            return -1;
    return 0;
}

#define ADD(options, ...) add_words(options, (const char *[]){ __VA_ARGS__, NULL })

static bool comes_with_dev(const char *path)
{
    static const char *const devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
                                           "/dev/random", "/dev/urandom", "/dev/tty" };

    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (text_equal(path, devices[i]))
            return true;
    return false;
}

static int bind_host(struct options *options, const struct mount_step *step)
{
    const char *path = step->node->path;
    bool is_writable = policy_decide(options->sandbox->plan->policy, path).level == LEVEL_WRITE;

    /* The mount would land on the link's target. The plan has named what is lost. */
    if (step->node->type == FILE_SYMLINK)
        return 0;
    if (is_writable && path_within(path, "/dev"))
        return options->has_own_dev && comes_with_dev(path) ? 0 : ADD(options, "--dev-bind", path, path);
    return ADD(options, step->op == MOUNT_BIND_WRITE ? "--bind" : "--ro-bind", path, path);
}

static int make_skeleton(struct options *options, const struct node *node)
{
    if (!node->parent) /* The runner starts from an empty root. */
        return 0;
    if (!node->rule || node->rule->kind != RULE_DEV)
        return ADD(options, "--tmpfs", node->path);
    options->has_own_dev = true;
    return ADD(options, "--dev", node->path);
}

/* For ttyname(). The runner would do this itself, but does not get the command's streams as its own. */
static int name_terminal(struct options *options)
{
    EACH(file, *options->sandbox->inherited)
        if (options->has_own_dev && S_ISCHR(file->mode) && file->path)
            return ADD(options, "--dev-bind", file->path, "/dev/console");
    return 0;
}

/* Root owns the kernel's settings there, and needs no capability to change them. */
static int mount_proc(struct options *options, const char *path)
{
    if (ADD(options, "--proc", path) < 0)
        return -1;
    return options->sandbox->plan->host.is_root ? ADD(options, "--remount-ro", path) : 0;
}

static int add_step(struct options *options, const struct mount_step *step)
{
    const char *path = step->node->path;

    switch (step->op) {
    case MOUNT_BIND_READ:
    case MOUNT_BIND_WRITE:
        return bind_host(options, step);
    case MOUNT_MASK_FILE: /* No device can be opened on such a mount, so the file does not read as empty. */
        return ADD(options, "--ro-bind", "/dev/null", path);
    case MOUNT_MASK_DIRECTORY:
        return ADD(options, "--perms", "0000", "--tmpfs", path, "--remount-ro", path);
    case MOUNT_SKELETON:
        return make_skeleton(options, step->node);
    case MOUNT_SEAL:
        return ADD(options, "--remount-ro", path);
    case MOUNT_PRIVATE:
        return ADD(options, "--perms", "0700", "--tmpfs", path);
    case MOUNT_SHARED_MEMORY:
        return ADD(options, "--perms", "1777", "--tmpfs", path);
    case MOUNT_PROC:
        return mount_proc(options, path);
    case MOUNT_TERMINALS:
        return name_terminal(options);
    case MOUNT_MAKE_DIRECTORY:
        return ADD(options, "--dir", path);
    case MOUNT_MAKE_SYMLINK:
        return ADD(options, "--symlink", step->node->link_target, path);
    case MOUNT_MAKE_FILE:
    case MOUNT_MAKE_DEV_LINKS: /* The runner makes both by itself. */
        break;
    }
    return 0;
}

int runner_add_options(const struct sandbox *sandbox, string_list *out)
{
    struct options options = { sandbox, out, false };

    if (ADD(&options, "--die-with-parent", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts") < 0 ||
        (sandbox->plan->network != NETWORK_HOST && ADD(&options, "--unshare-net") < 0))
        return -1;
    EACH(step, sandbox->plan->mounts)
        if (add_step(&options, step) < 0)
            return -1;
    return 0;
}
