cordon(1)

# NAME

cordon - run a command that can write its workspace and nothing else

# SYNOPSIS

*cordon run* [_options_] *--* _command_ [_argument_...]++
*cordon run* [_options_] *-c* _string_++
*cordon -c* _string_++
*cordon check* [_options_] *read*|*write* _path_++
*cordon check* [_options_] *connect* _host_*:*_port_++
*cordon plan* [_options_] [*--json*]++
*cordon session start*|*list*|*stop* [_name_] [_options_]++
*cordon checkout new*|*list*|*path*|*diff*|*apply*|*undo*|*discard* [_name_] [_options_]++
*cordon try* [_options_] *--* _command_ [_argument_...]++
*cordon doctor* [*--json*] [*--undo*]++
*cordon init* [*--global*] [*--force*]++
*cordon trust* [*--revoke*] [_file_]++
*cordon log* [*--last* _number_] [*--json*]++
*cordon caches* [*list*|*clean*] [*--global*]++
*cordon setup pi*|*claude*|*mcp* [_client_] [*--remove*]++
*cordon completions bash*|*zsh*|*fish*++
*cordon mcp* [_options_]++
*cordon serve* [_options_]++
*cordon --help* | *--version*

# DESCRIPTION

cordon confines a command that nobody has read. The command keeps its paths,
user, terminal, descriptors, signals and exit status. By default it can write
the workspace, the enclosing git repository and the temporary directories; it
cannot read well-known secrets, reach the network or the host's Unix sockets,
or change files that would run code outside the sandbox later. When the command
ends, so does everything that it started.

cordon uses namespaces where the host allows them, and Landlock otherwise. It
never runs a command bare because confinement failed.

# COMMANDS

*run*
	Runs the command. With *-c*, runs _string_ through *bash -c*, or *sh* where
	there is no bash. After a failed run, it names what was denied and the
	option that would allow it.

*check*
	Prints the policy's verdict on one access and the rule that decides. Exits 0
	if it is allowed and 1 if not. File permissions are not considered, and no
	name is looked up.

*plan*
	Prints the back end, the losses and the rules that *run* would have. It sets
	a sandbox up to find out, but starts no program in it.

*session start* _name_ [*--idle* _seconds_]
	Starts a sandbox with these options, in which background jobs outlive their
	command, and commands share loopback and process numbers. It ends when no
	command has run for an hour, or for *--idle*. See _docs/sessions.md_ in the
	source tree.

*session list*, *session stop* _name_
	Print your sessions; and end one, with all that runs in it.

*checkout new* _name_ [*--kind* *auto*|*overlay*|*fuse*|*copy*|*worktree*]
	Makes a private copy of the workspace, for *run --checkout*. A name has up to
	64 letters, digits, dots, dashes and underscores. See _docs/checkouts.md_ in
	the source tree.

*checkout list* [*--global*], *checkout path* _name_
	Print this workspace's checkouts, or all; and where one keeps its files.

*checkout diff* _name_ [*--name-status*]
	Prints its changes as a patch for *git apply*, or as a list.

*checkout apply* _name_ [*--commit* _message_] [*--force*]
	Brings its changes to the workspace, and with *--commit* makes one commit of
	them. At a conflict it changes nothing and exits 1, unless *--force* lets the
	checkout win.

*checkout undo* _name_, *checkout discard* _name_ [*--force*]
	Take the latest apply back, or exit 1 rather than destroy later work; and
	remove the checkout, with *--force* even if an apply is stuck half done.

*try* [*--kind* _kind_]
	Runs the command in a new checkout, lists the changes and asks whether to
	apply them. Without a terminal it keeps the checkout. The status is the
	command's, or else the apply's.

*caches* [*list*|*clean*] [*--global*] [*--json*]
	Prints the size of this workspace's private caches, or removes them. With
	*--global*, those of every workspace.

*doctor*
	Tries each back end, and says what works, what is lost and how to get it. It
	also names environment variables that look like secrets. Exits 1 if no back
	end works, or if a custom runner is configured and does not. On Windows it
	lists the permissions that runs have changed, and *--undo* takes them back.

*init*
	Writes _.cordon.json_ in the workspace, or with *--global* the user's own file;
	see *cordon-config*(5). It replaces one that exists only with *--force*.

*trust*
	Lets the project's nearest _.cordon.json_, or _file_, allow more for as long as
	it stays as it is. *--revoke* takes that back.

*log*
	Shows what agents asked for and what was decided, oldest first.

*setup*
	Wires cordon into an agent, and prints each change. The rest of a settings
	file stays as it is. Run it again after you move or update cordon. *--remove*
	undoes it, puts back what it replaced and keeps later edits. Answers are read
	from standard input, and at its end the default holds.

*setup claude* [*--net* *on*|*off*] [*--yes*]
	Makes cordon Claude Code's shell prefix, and its hook for tool calls and
	prompts. It asks whether commands may use the network, and before it replaces
	another prefix; *--yes* agrees to that. See _docs/claude-code.md_.

*setup pi* [*--yes*]
	Installs the extension in Pi's agent directory. Pi cannot start with two
	sandboxes, so it offers to set another aside; *--yes* agrees. If you decline,
	Pi keeps that one and not cordon. See _docs/pi.md_.

*setup mcp* [*claude*|*codex*|*pi*] [*--net* *on*|*off*] [*--workspace* _directory_]
	Prints an entry that starts *cordon mcp* with those options, or adds it to
	that client's settings. The client's own tools stay unconfined.

*completions* *bash*|*zsh*|*fish*
	Prints the script that completes commands, options, their values and the
	names of checkouts. An installation has all three where the shells look.
	Otherwise put *source <(cordon completions bash)* in _~/.bashrc_, the same for
	zsh after *compinit*, or *cordon completions fish | source* in _config.fish_.

*mcp*, *serve*
	Offer confined tools and approvals on standard input and output: to an agent
	by the Model Context Protocol, or to a harness by JSON-RPC. The shell tool is
	*powershell* on Windows and *bash* elsewhere. See
	_docs/approvals.md_ and _docs/serve.md_ in the source tree.

*check*, *plan* and *try* take the options of *run*. So do *mcp* and *serve*, but for
those that ask, report or take a lifeline. *check*, *plan*, *doctor* and *checkout* take
*--json*.

Under the name *codex-linux-sandbox*, cordon takes that helper's arguments and
exit statuses, and reads no configuration. See _docs/codex.md_.

# OPTIONS

An option's value follows it as the next word, or after *=*.

*--mode* _mode_
	*workspace-write* (the default) allows writing the workspace, its repository,
	_/tmp_ and *$TMPDIR*. *read-only* allows only _/dev/null_ and its kin,
	terminals and _/dev/shm_. *danger-full-access* confines nothing.

*-w*, *--workspace* _directory_
	The workspace; by default the working directory. *workspace-write* refuses
	_/_, the home directory and its ancestors.

*--write* _path_, *--read* _path_, *--hide* _path_
	Add a rule; see RULES. *--read* means readable and not writable.

*--strict*
	Only _/usr_, _/bin_, _/sbin_, _/lib\*_, _/etc_, _/nix/store_, _/proc_, the
	standard devices, the workspace, its repository and the rules' paths can be
	reached. *HOME* and *TMPDIR* name private, empty directories, which are
	removed afterwards. Without namespaces they lie in the host's temporary
	directory, which other runs may be allowed. The working directory must be
	allowed.

*--no-git-root*
	Do not widen the workspace to its repository. Even without this, the target of
	a _.git_ file is included only if it names this work tree in turn, as a linked
	worktree's or a submodule's does. After *git init --separate-git-dir*, set
	*core.worktree* for that.

*--net* *off*|*on*
	With *off* (the default), the command reaches only its own servers on the
	loopback address. With *on*, it has the host's network and the socket in
	*SSH_AUTH_SOCK*, unless that is in a writable tree and has been renamed or
	linked since its agent made it. *PATH* and *GIT_SSH* then lead to an *ssh*
	that records new host keys for the workspace rather than in _~/.ssh_, and
	the files that _~/.ssh/config_ includes can be read.

*--allow-host* _host_[*:*_port_]
	Allow TCP connections to a name, to *\*.*_suffix_, to an address or a range, or
	to a set such as *@npm*, and turn the rest of the network off. _port_ may be
	_first_*-*_last_. See _docs/network.md_ for this and the next three.

*--resolve* _name_*=*_address_
	Reach _name_ at _address_. Otherwise a name that resolves to a loopback,
	private or link-local address is refused, unless that address is allowed.

*--allow-port* _port_
	Allow TCP connections to this port of the host's loopback.

*--publish* _port_
	Offer this port of the sandbox on the host's loopback.

*--agent* *claude*|*codex*|*pi*
	The command is this agent. It can read its own login and write its
	transcripts and other state, and the network is on unless it is set off.
	Its settings stay guards, and instruction files such as _AGENTS.md_ become
	guards in the working directory and above it. The agent's own sandbox
	cannot start inside. Not with *--strict* or *danger-full-access*.

*--allow-socket* _path_
	Allow connecting to one of the host's Unix sockets, or to all in a directory.
	It must exist.

*--allow-device* _path_|*gpu*
	Allow reading, writing and controlling a device in _/dev_, or the character
	devices in a directory there. It must exist, and its own permissions still
	apply. *gpu* is _/dev/nvidia\*_, _/dev/kfd_, _/dev/dri_ and _/dev/dxg_; with
	*--strict* it also shows the parts of _/sys_ that describe devices. It is tested
	with other devices under those names, not on a graphics card.

*--caches* *private*|*shared*|*off*
	With *private* (the default), package managers and compilers are sent to caches
	that belong to the workspace and last. *shared* makes the host's writable, and
	*off* does neither. *read-only* mode has none, and *--strict* and *--clear-env*
	have private ones only on request. See _docs/caches.md_.

*--env* _name_[=_value_]
	Set a variable. Without a value, keep the caller's in spite of the next two.

*--unset-env* _pattern_
	Remove the variables whose names match.

*--clear-env*
	Remove every variable.

*--timeout* _seconds_
	After this long, send SIGTERM to the command and its descendants, and a
	second later SIGKILL. Fractions are allowed.

*--limit* _name_=_value_
	Limit *memory* or *file-size* (bytes, perhaps with K, M or G), *processes*, or
	*cpu* (seconds for each process). Memory and processes are held by a delegated
	cgroup v2 where there is one, and else by resource limits. See
	_docs/limits.md_ in the source tree.

*--backend* *auto*|*namespaces*|*landlock*|*runner*|*seatbelt*|*windows*
	On Linux, *auto* (the default) tries *namespaces* and then *landlock*, or is
	*runner* if *runnerCommand* is set; see *cordon-config*(5). macOS has only
	*seatbelt*, and Windows only *windows*; *plan* prints either on any host. See
	_docs/seatbelt.md_ and _docs/windows.md_ in the source tree. Any other system
	runs no command.

*--best-effort*
	Run even if one of your rules cannot be enforced, or a secret hidden.

*--require*
	Refuse to run if anything would be lost; see LOSSES.

*--no-proc*
	Keep the host's _/proc_. cordon does so by itself where a fresh one is refused.

*--no-supervisor*
	Trap no system calls. Denials are then not reported, and some guards are lost.

*--watch-reads*
	Report denied reads too. Every open is then trapped, which is slow.

*--ask*
	At a denial, pause the call and ask on the terminal: *y* allows the grant for
	this run, *n* denies it, and *d* denies it and all later ones. The command
	gets a terminal of its own, so it can neither see nor answer the question.
	With no terminal, or in the background, the answer is no. Guards, devices
	and UDP are never offered. A hidden file that is granted can be
	opened, but under namespaces *ls* and *stat* still do not find it.

*--ask-command* _program_
	Likewise, but run _program_ outside the sandbox with the *denied* event on its
	standard input. Exit status 0 allows the event's *grant*.

*--report* _file_, *--report-fd* _number_
	Write the REPORT there. The command can neither hold the descriptor nor
	change the file.

*--report-errors*
	With a report, print no error that keeps the command from running.

*--lifeline-fd* _number_
	End the command, as after a time-out, when this pipe or socket is closed at
	its other end or written to; also when cordon's parent ends, if that made the
	socket.

*--checkout* _name_
	Work on that checkout in place of the workspace.

*--session* _name_
	Run in that session, with the options that it was started with.

*--config* _file_, *--no-config*
	Read _file_ in place of the usual configuration, or read none.

*--quiet*
	Print nothing but errors.

# RULES

A rule gives a path, and everything beneath it, one level: write, read or hide.
The most specific rule wins, whatever the order. At the same path, your rule
beats a built-in one, and then the stricter wins.

A relative path starts at the working directory, and _~_ is the home directory.
Symlinks are resolved first. A symlink on the way to a protected path cannot be
changed either. A rule is refused if it would allow more through a symlink that
a confined command could have made. A path need not exist yet. The directory or
file that a *--write* names can be changed, but not itself removed or replaced.

*\**, *?* and *[...]* match within one component, a leading dot included, and
also cover files that appear later. *\*\** matches any number of components,
follows no symlink, and covers the files that exist at the start. A backslash
escapes the next character. A wildcard lifts no guard and shows no secret,
unless the part before it names that guard or secret.

Reading a hidden file gives an error; it never reads as empty.

## Hidden by default

_~/.ssh_ (but not _\*.pub_, _known_hosts_ and _config_), _~/.aws_, _~/.azure_,
_~/.gnupg_, _~/.kube_, _~/.config/gh_, _~/.config/gcloud_,
_~/.docker/config.json_, _~/.netrc_, _~/.git-credentials_,
_~/.config/git/credentials_, _~/.pypirc_, _~/.cargo/credentials.toml_, the login
files of Pi, Codex and Claude Code, cordon's checkouts and sessions, and all of _/dev_
but the standard devices.
This goes for the account's home directory as well as *$HOME*, and for the
places that variables such as *XDG_CONFIG_HOME* and *CARGO_HOME* name.

## Guards

These cannot be written, made, renamed or linked, whether or not they exist. A
*--write* that names one lifts it.

- In the workspace and the repository's root: _.cordon.json_, _.pi_, _.codex_,
  _.claude_ and _.mcp.json_.
- In each repository that holds the workspace or a directory that an agent was
  granted, with its submodules and linked worktrees: _hooks_,
  _config_, _config.worktree_, _commondir_, _remotes_, _branches_, the _.git_
  entry, _HEAD_ in the work tree's root, and whatever *core.hooksPath* and
  *include.path* name.
- The settings and state of cordon, Pi, Codex and Claude Code.
- Where they would be writable or could be granted, the shell's start-up files
  and _~/.gitconfig_.
- The report, the configuration files in use, the programs of *--ask-command* and
  *autoReview.command*, and allowed sockets.
- Where Pi's agent directory exists, _/tmp/jiti_ and _$TMPDIR/jiti_.
- The targets of symlinks directly inside a guarded directory. With more than
  1000 of those in one, nothing runs.

*git config*, *git remote add* and *git push -u* still work, because cordon
accepts a new _.git/config_ in which only these keys change: *user.name*,
*user.email*; *branch.\*.* *merge*, *rebase*, *remote*, *pushRemote* and
*description*; *remote.\*.* *url*, *pushurl*, *fetch* and *prune*;
*remote.pushDefault*; *submodule.\*.* *url* and *active*; *pull.rebase*, *pull.ff*,
*push.default*, *push.autoSetupRemote*, *fetch.prune*, *rebase.autoStash*,
*rebase.autoSquash*, *merge.conflictStyle*, *rerere.enabled*,
*init.defaultBranch*, *commit.gpgSign*, *core.autocrlf*, *core.eol*,
*core.fileMode*, *core.quotePath*, *color.ui*, *gc.auto* and *advice.\**. A URL must
be HTTP, HTTPS, ssh or git, or a local repository that the command cannot write.

# REPORT

One JSON object on each line, written as things happen. *event* is one of:

*start*
	*backend*, *mode* and *lost*.

*denied*
	Something that would have worked without cordon. *op* is *read*, *write* or
	*connect*. Then come *call*, *path* (or *host* and *port*), *program*, *rule*,
	and sometimes *detail*. *grant* is the narrowest thing to allow: the directory
	that holds the path, or the path alone where that directory is too wide; or
	the host and port. A
	guard has none, nor has *deniedPaths*, *denyRead* or *denyWrite*.
	Each distinct denial is written once, up to 1,000.

*granted*
	The same fields, for a question that was answered with yes.

*warning*
	With *code* *nested-git-config*: the run left a repository in which *path* is
	a hook, or a config that names a program (*key*) or has a second name. With
	*code* *config*: the *message* of a configuration warning.

*exit*
	*code* and *timedOut*; *signal* if one ended the command; *limit* if the kernel
	shows that one did; *aborted* if the lifeline did;
	*background* if it left jobs in its session; *moreDenials* if
	there were more than 1,000.

*error*
	*code* and *message*.

In a string, a byte that is not UTF-8 is spelt *\\x*_NN_, and a further field
whose name ends in *Hex*, such as *pathHex*, then gives the exact bytes.

# LOSSES

*lost* names the protections that a run lacks. cordon prints each once, and
*plan* and *doctor* explain them.

*pid-isolation*
	The host's processes are visible.

*signals*
	Host processes can be signalled, cordon's own among them.

*ipc*
	Shared memory and message queues are the host's.

*terminals*
	Your other terminals can be opened.

*metadata*
	Modes, owners, times and attributes can be changed anywhere.

*truncation*
	Files can be emptied anywhere.

*guards*
	Built-in protections inside a writable tree do not hold.

*absent-guards*
	A guard that is absent, or that the host replaces, can be written.

*hidden-names*
	Hidden files cannot be read, but their names can be seen.

*secrets*, *user-rules*
	With *--best-effort*: a secret is readable, or a rule is not enforced. Secrets
	are also lost where no home directory is known.

*inherited-files*
	A file that is passed in open for reading can be changed.

*host-sockets*
	The host's Unix sockets can be reached.

*socket-files*
	A socket, though no other file, can be made at a protected name.

*loopback*
	With the network off, the command cannot reach its own servers, or only
	those that use TCP.

*renames*
	Renaming across directories gives EXDEV.

*denial-records*
	Denials are not reported.

*total-memory*
	The memory limit is for each process's private data, not for the total.

*process-count*
	The process limit moves as your other processes start and end.

*firm-limits*
	The command can raise its limits.

*transparent-network*
	A program that ignores proxy variables may not reach the allowed hosts.

*unpublished-ports*
	The host can reach every port of the sandbox, published or not.

*inherited-sockets*
	An Internet socket that is passed in can be connected to any host.

*later-mounts*
	A disk that the host mounts during the command can be written.

*strays*
	On macOS, a process that leaves its parent and its group can outlive the
	command, confined but with its terminal.

*own-sockets*
	On macOS, the command can connect to its own Unix sockets only if they are
	allowed.

*network*, *hard-links*, *open-places*, *standing-changes*, *desktop*
	Only on Windows; see _docs/windows.md_.

# EXIT STATUS

*run* gives the command's own, or 128 plus the signal that ended it. If a SIGINT
that cordon also received ended it, cordon dies of SIGINT too. Otherwise:

*124*
	The time ran out.

*125*
	cordon failed, and the command did not run.

*126*, *127*
	The program is not executable (*not-executable*), or not found (*not-found*).

*137*
	One of cordon's own processes was killed, and the command with it
	(*supervisor-died*).

An error reads *cordon:* _code_*:* _what happened_*;* _what to do_. With status
125, _code_ is one of these:

Bad input
	*usage*, *bad-path*, *bad-pattern*, *bad-config*, *bad-workspace*,
	*workspace-too-wide*, *bad-cwd*, *cwd-not-allowed*, *untrusted-symlink*

More than this host can give
	*rule-unenforceable*, *protection-lost*, *backend-unsupported*, *no-backend*

Sessions
	*no-session*, *session-exists*, *session-failed*

Checkouts
	*no-checkout*, *checkout-exists*, *checkout-busy*, *checkout-not-mounted*,
	*checkout-too-new*, *workspace-moved*, *checkout-failed*, *git-failed*

A step of the set-up
	*out-of-memory*, *output-failed*, *report-failed*, *scratch-failed*,
	*descriptors-failed*, *terminal-failed*, *spawn-failed*, *namespaces-refused*,
	*id-map-failed*, *mount-failed*, *proc-failed*, *root-failed*,
	*network-failed*, *privileges-failed*, *landlock-failed*, *seccomp-failed*,
	*listener-failed*, *limit-failed*, *state-failed*, *caches-failed*,
	*gateway-failed*, *port-unavailable*, *runner-failed*, *probe-failed*

# ENVIRONMENT

*CORDON_CGROUP*
	The delegated cgroup in which *--limit* makes its own. If empty, none is used.

*CORDON_CLAUDE_PREFIX*
	Set by the shell prefix for Claude Code, for its own use.

*CORDON_KNOWN_HOSTS*
	Set for a command that has the network: the workspace's file of ssh host keys.

*CORDON_LANDLOCK_ABI*
	Use no Landlock feature newer than this version; 0 means none. It shows how
	an older kernel behaves, losses included.

# FILES

_$XDG_CONFIG_HOME/cordon/config.json_, _.cordon.json_
	See *cordon-config*(5).

_$XDG_CONFIG_HOME/cordon/claude.json_
	Read after _config.json_, for Claude Code only.

_PREFIX/share/cordon/apparmor.profile_
	Lets cordon use user namespaces where AppArmor restricts them.

State is in _$XDG_STATE_HOME/cordon_, by default under _~/.local/state_. The number
in a name, or else a *version* key, is the version of its format.

_losses-seen-1_
	The losses that have been printed, one on each line.

_ssh-1/_
	The launchers for *ssh*, and the host keys accepted in each workspace.

_proof-1_, _windows-marks/_
	On macOS and Windows, what the last probe was for; and the changes to ACLs.

_trust-1/_
	A file for each trusted one: its path, a NUL, and its bytes.

_audit-1.jsonl_, _audit-1.old.jsonl_
	The log, as JSON Lines.

_caches-1/_
	A directory for each workspace's private caches.

_sessions/_
	A file for each session that is running.

_checkouts/_
	A directory for each checkout.

_claude-1/_
	The workspace and the approvals of each running session of Claude Code.

_setup.json_
	What *setup --remove* needs to give files back as they were.

# EXAMPLES

Install packages, from their registry alone:

	cordon run --allow-host @npm -- npm ci

Keep a project's secrets from its tests:

	cordon run --hide '\*\*/.env' -c 'npm test'

Let a command install git hooks:

	cordon run --write .git/hooks -- pre-commit install

See every denial of a command that hides its errors:

	cordon run --report-fd 3 -- ./configure 3>report.jsonl

# SEE ALSO

*cordon-config*(5), *libcordon*(3), *landlock*(7), *namespaces*(7), *seccomp_unotify*(2)
