sources += files('arguments.c', 'helper.c')
