sources += files('includes.c', 'launchers.c', 'ssh.c')
