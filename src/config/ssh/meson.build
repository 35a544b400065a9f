sources += files('hosts.c', 'includes.c', 'launchers.c', 'ssh.c')
