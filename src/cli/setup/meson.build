sources += files('setup.c')
