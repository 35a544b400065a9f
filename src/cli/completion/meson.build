sources += files('completions.c')
