libcordon(3)

# NAME

libcordon - run commands in cordon's sandbox from a C or C++ program

# SYNOPSIS

```
#include <cordon/cordon.h>

cc program.c $(pkg-config --cflags --libs cordon)
```

For _libcordon.a_, add *--static* to *pkg-config*.

# DESCRIPTION

The header documents each function. There are three opaque types.

*cordon_policy*
	A list of the options of *cordon run*, with a working directory.
	*cordon_policy_new*() makes one and *cordon_policy_add*() adds to it.
	Configuration files apply as on the command line, unless it has
	*--no-config*. *cordon_policy_check*() gives the verdict on one path.

*cordon_process*
	A confined command, from *cordon_spawn*(). Each stream is one of the caller's
	descriptors, _/dev/null_ or a pipe. Take a pipe to use it yourself, or let
	*cordon_process_wait*() stream its output to a callback.
	*cordon_process_abort*() ends the command. After the wait come the denials,
	the losses, the limit that ended it, if any, and the whole report.

*cordon_error*
	A stable code and a message. A sandbox that cannot be set up is an error of
	*cordon_process_wait*(), and the command has then not run.

The *cordon_checkout_\**() functions do what *cordon checkout* does, for a policy's
workspace, and give its JSON. To run in a checkout, add *--checkout* to the policy.

# THREADS

Every function but *cordon_main*() may be called in a program with threads. Many
threads may share a policy that none of them changes. One thread at a time may
use a process, but any may abort it. The library reads the environment, so do
not call *setenv*(3) meanwhile.

It installs no signal handler and starts no thread. The caller may ignore
SIGCHLD or reap every child itself.

# HOW A COMMAND STARTS

The supervisor cannot run in a fork of a threaded process. So the library holds
a copy of the cordon program, and executes that from a memory file. Options are
its arguments, and other users can see them in *ps*(1); pass secrets in the
environment.

Where memory files cannot be executed, or a security profile must match by
path, name a program with *cordon_policy_set_program*(). It is started with
"cordon" as _argv[0]_, so it can be _/proc/self/exe_ if *main*() begins by
passing that case to *cordon_main*().

# EXAMPLE

_examples/confine.c_ in the source tree.

# SEE ALSO

*cordon*(1), *cordon-config*(5)
