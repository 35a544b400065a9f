sources += files('codex.c', 'fields.c', 'guards.c', 'profile.c', 'sandbox_policy.c')
