sources += files('limiter.c')
