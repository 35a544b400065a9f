project('cordon', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'optimization=2', 'b_pie=true'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCORDON_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion', '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes',
    '-Wvla', '-fstack-clash-protection', '-fstack-protector-strong', '-ffunction-sections', '-fdata-sections',
  ),
  language: 'c',
)
if get_option('optimization') != '0' and get_option('b_sanitize') == 'none'
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2', language: 'c')
endif

includes = include_directories('include', 'src')
threads = dependency('threads')

subdir('src')
libcordon = static_library('cordon', sources, include_directories: includes, dependencies: threads)

# Linking statically keeps the dynamic loader out of every start, and LD_PRELOAD out of the trusted process.
executable('cordon', 'src/cli/main.c',
  include_directories: includes,
  link_with: libcordon,
  link_args: ['-Wl,-z,relro,-z,now,--gc-sections'] + (get_option('static') ? ['-static-pie'] : []),
  pie: not get_option('static'),
  c_args: '-fPIE',
  install: true,
)

scdoc = find_program('scdoc', required: get_option('manual'))
if scdoc.found()
  custom_target(input: 'docs/cordon.1.scd', output: 'cordon.1', command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endif

if get_option('unit_tests')
  subdir('tests/unit')
endif
