sources += files(
  'claude.c',
  'console.c',
  'json_file.c',
  'receipts.c',
  'setup.c',
  'splice.c',
  'user_file.c',
)
