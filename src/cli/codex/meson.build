sources += files('helper.c')
