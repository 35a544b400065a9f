sources += files('caches.c', 'gradle.c', 'links.c', 'lockfiles.c', 'store.c', 'tools.c')
