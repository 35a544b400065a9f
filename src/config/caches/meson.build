sources += files('caches.c', 'links.c', 'lockfiles.c', 'store.c', 'tools.c')
