sources += files('hook.c', 'shell.c')
