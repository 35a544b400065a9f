sources += files('codex.c', 'fields.c', 'guards.c', 'profile.c', 'routing.c', 'sandbox_policy.c')
