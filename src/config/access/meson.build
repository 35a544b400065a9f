sources += files('agent_profile.c', 'devices.c')
