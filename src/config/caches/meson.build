sources += files('caches.c')
