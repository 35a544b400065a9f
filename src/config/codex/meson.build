sources += files('codex.c')
