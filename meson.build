project('cordon', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'optimization=2', 'b_pie=true'],
)

cc = meson.get_compiler('c')

warnings = [
  '-Wbidi-chars=any', '-Wconversion', '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes', '-Wshadow',
  '-Wstrict-prototypes', '-Wtrampolines', '-Wvla',
  '-Werror=implicit', '-Werror=incompatible-pointer-types', '-Werror=int-conversion',
]

# Not -ftrivial-auto-var-init: clearing every buffer for a path slows each start.
hardening = ['-fstack-clash-protection', '-fstack-protector-strong', '-fstrict-flex-arrays=3']
if host_machine.system() == 'linux'
  hardening += host_machine.cpu_family() == 'aarch64' ? '-mbranch-protection=standard' : '-fcf-protection=full'
endif
# These would hide from a sanitizer what it looks for.
if get_option('b_sanitize') == 'none'
  hardening += ['-fno-delete-null-pointer-checks', '-fno-strict-aliasing', '-fno-strict-overflow']
endif
add_project_arguments('-D_GNU_SOURCE', '-DCORDON_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(warnings, hardening, '-ffunction-sections', '-fdata-sections'),
  language: 'c',
)

if get_option('optimization') != '0' and get_option('b_sanitize') == 'none'
  # Headers warn of a level that they or the compiler lack.
  has_level_3 = cc.compiles('#include <string.h>', name: '_FORTIFY_SOURCE=3',
    args: ['-O2', '-Werror', '-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=3'])
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=@0@'.format(has_level_3 ? 3 : 2), language: 'c')
endif

if host_machine.system() == 'linux' and cc.get_define('__GLIBC__', prefix: '#include <features.h>') == ''
  add_project_arguments('-include', meson.current_source_dir() / 'src/system/musl/compat.h', language: 'c')
endif

includes = include_directories('include', 'src')
shell = find_program('sh')
system = get_option('system') == 'auto' ? host_machine.system() : get_option('system')

if system not in ['linux', 'darwin', 'windows', 'seatbelt-rehearsal']
  executable('cordon', 'src/cli/unsupported.c', include_directories: 'src', install: true)
  subdir_done()
endif

# Linux has it as a package. Elsewhere it is built in, so that the program is one file.
if host_machine.system() == 'linux' and 'jansson' not in get_option('force_fallback_for')
  jansson = dependency('jansson', version: '>= 2.13', allow_fallback: false)
  programs_jansson = dependency('jansson', static: get_option('static'), allow_fallback: false)
else
  jansson = subproject('jansson').get_variable('jansson_dep')
  programs_jansson = jansson
endif

subdir('src')

if system == 'linux'
  threads = dependency('threads')
  jansson_headers = jansson.partial_dependency(compile_args: true, includes: true)
  linking = '-Wl,-z,relro,-z,now,-z,noexecstack,-z,separate-code,--gc-sections'
  engine = static_library('engine', sources, posix_sources, linux_system_sources, linux_sources,
    include_directories: includes,
    dependencies: jansson_headers,
    gnu_symbol_visibility: 'hidden',
  )

  # Packed relocations are fewer pages to read on every start. An older C library would not apply them.
  packing = []
  if cc.get_define('__GLIBC_MINOR__', prefix: '#include <features.h>').version_compare('>= 36')
    packing = cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')
  endif

  # Linking statically keeps the dynamic loader out of every start, and LD_PRELOAD out of the trusted process.
  program = executable('cordon', 'src/cli/main.c',
    include_directories: includes,
    link_with: engine,
    dependencies: [threads, programs_jansson],
    link_args: [linking, packing, get_option('static') ? '-static-pie' : []],
    pie: not get_option('static'),
    install: true,
  )

  embedded = custom_target(input: program, output: 'embedded.c', command: [files('src/api/embed.sh'), '@INPUT@'],
    capture: true)
  api = static_library('api', api_sources, embedded,
    include_directories: includes,
    dependencies: jansson_headers,
    gnu_symbol_visibility: 'hidden',
  )
  shared_library('cordon',
    link_whole: [api, engine],
    dependencies: [threads, jansson],
    link_args: [linking, '-Wl,--version-script=' + meson.current_source_dir() / 'src/api/exports.map'],
    link_depends: 'src/api/exports.map',
    version: meson.project_version(),
    install: true,
  )
  custom_target(input: [api, engine], output: 'libcordon.a',
    command: [files('src/api/seal.sh'), '@OUTPUT@', find_program('objcopy'), find_program('ar'), '@INPUT@', cc.cmd_array()],
    install: true,
    install_dir: get_option('libdir'),
  )
  install_headers('include/cordon/cordon.h', subdir: 'cordon')
  import('pkgconfig').generate(name: 'cordon',
    description: 'A sandbox for the commands that coding agents run',
    libraries: ['-L${libdir}', '-lcordon'],
    libraries_private: ['-ljansson', '-pthread'],
  )

  install_data('packaging/apparmor.profile', install_dir: get_option('datadir') / 'cordon')

  subdir('tests/e2e/builds')
  if get_option('unit_tests')
    subdir('tests/unit')
  endif
  if get_option('fuzzers')
    subdir('tests/fuzz')
  endif
elif system == 'windows'
  subdir('src/system/windows')
  subdir('src/backend/windows')
  subdir('src/process/windows')
  executable('cordon', 'src/cli/main.c', sources, portable_sources, 'src/system/posix/copy.c',
    windows_system_sources, windows_backend_sources, windows_process_sources,
    include_directories: includes,
    dependencies: [jansson, windows_system],
    install: true,
  )
  subdir('tests/windows')
else
  is_darwin = system == 'darwin'
  prelude = is_darwin ? 'src/system/darwin/compat.h' : 'tests/e2e/seatbelt/rehearsal.h'
  executable('cordon', 'src/cli/main.c', sources, portable_sources, posix_sources, seatbelt_sources,
    'src/system/darwin/traits.c', is_darwin ? darwin_sources : linux_system_sources,
    c_args: ['-include', meson.current_source_dir() / prelude],
    include_directories: includes,
    dependencies: jansson,
    install: is_darwin,
  )
endif

install_data('docs/config.schema.json', install_dir: get_option('datadir') / 'cordon')

scdoc = find_program('scdoc', required: get_option('manual'))
foreach page : scdoc.found() ? ['cordon.1', 'libcordon.3', 'cordon-config.5'] : []
  custom_target(input: 'docs' / page + '.scd', output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
