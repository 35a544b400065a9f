/* Named sets of hosts: what each ecosystem's tools fetch from with their default settings. */
#include "base/text.h"
#include "config/network.h"

#define SETS(SET)                                                                                                      \
    SET(npm, "registry.npmjs.org:443", "registry.yarnpkg.com:443", "repo.yarnpkg.com:443", "nodejs.org:443")           \
    SET(pypi, "pypi.org:443", "files.pythonhosted.org:443")                                                            \
    SET(crates, "crates.io:443", "index.crates.io:443", "static.crates.io:443", "static.rust-lang.org:443")            \
    SET(go, "proxy.golang.org:443", "sum.golang.org:443")                                                              \
    SET(maven, "repo.maven.apache.org:443", "repo1.maven.org:443")                                                     \
    SET(gradle, "services.gradle.org:443", "downloads.gradle.org:443", "plugins.gradle.org:443",                       \
        "plugins-artifacts.gradle.org:443")                                                                            \
    SET(rubygems, "rubygems.org:443", "index.rubygems.org:443")                                                        \
    SET(nuget, "api.nuget.org:443", "globalcdn.nuget.org:443")                                                         \
    SET(conda, "conda.anaconda.org:443", "repo.anaconda.com:443")                                                      \
    SET(github, "github.com:443", "github.com:22", "ssh.github.com:443", "api.github.com:443",                         \
        "codeload.github.com:443", "*.githubusercontent.com:443")                                                      \
    SET(gitlab, "gitlab.com:443", "gitlab.com:22")                                                                     \
    SET(bitbucket, "bitbucket.org:443", "bitbucket.org:22", "api.bitbucket.org:443")                                   \
    SET(codeberg, "codeberg.org:443", "codeberg.org:22")

#define AS_ROW(name, ...) { #name, (const char *const[]){ __VA_ARGS__, NULL } },
#define AS_WORD(name, ...) " @" #name

static const struct {
    const char *name;
    const char *const *hosts;
} sets[] = { SETS(AS_ROW) };

const char *const *host_set_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (text_equal(sets[i].name, name))
            return sets[i].hosts;
    return NULL;
}

const char *host_set_names(void)
{
    return "one of the sets" SETS(AS_WORD);
}
