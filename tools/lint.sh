#!/usr/bin/env bash
# Runs shellcheck, clang-format, a check for system calls, and clang-tidy. Started by `./dev lint [--fix] [FOLDER...]`.
set -euo pipefail

readonly passed=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/relaylens-dev}/tidy-passed

# clang-tidy spends its time on library headers, so it reads each folder as one unity file, and skips
# a folder that has passed before with the same sources, project headers and settings.
tidy() {
  local unity=$1 key
  key=$({
    g++ -MM -MG -I. "$unity" | tr -s ' \\\n' '\n' | sed "s|^$PWD/||" | grep -E '^(app|ui|models|tests)/' | sort -u |
      xargs sha256sum
    cat .clang-tidy environment.yml cmake/*.cmake
  } | sha256sum | cut -c1-32)
  [[ ! -e $passed/$key ]] || return 0
  echo "clang-tidy $(sed 's|^build/lint/||; s|/CMakeFiles/.*||' <<<"$unity")"
  # The compiler checks shadowing, file by file.
  clang-tidy --quiet --extra-arg=-Wno-shadow --extra-arg="-I$PWD/build/lint/moc" -p build/lint "$unity" 2> >(grep -v ' generated\.$' >&2) && touch "$passed/$key"
}

if [[ ${1:-} == --one ]]; then
  tidy "$2"
  exit
fi

format=(--dry-run --Werror)
if [[ ${1:-} == --fix ]]; then
  format=(-i)
  shift
fi
(($#)) || set -- .

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files dev .ci/run '*.sh' | xargs -0 shellcheck --external-sources
for folder; do files "$folder/*.cpp" "$folder/*.h"; done | xargs -0 -r clang-format "${format[@]}"

# Only models/platform may include a C header that is not one of our libraries', use errno, call into the global
# namespace or name a path of the system.
readonly libraries='fmt/|spdlog/|openssl/|SQLiteCpp/|sqlite3|mysql|errmsg|simdutf|utf8proc|iconv|libdeflate|zlib|zstd|lzma'
if git grep --untracked -nP -e "#include <(?!$libraries)(.*\.h|cerrno|csignal)>" \
  -e '\berrno\b|(^|[ (!])::(?!iconv)[a-z_0-9]+\(|"/(proc|dev|sys|etc|usr|var)/' \
  -- models/\*.{h,cpp} ui/\*.{h,cpp} app/\*.{h,cpp} ':!models/platform'; then
  echo "These lines belong in models/platform." >&2
  exit 1
fi

mkdir -p "$passed"
cmake build/lint --log-level=WARNING >/dev/null
# What moc generates is not ours to lint, so empty files stand in for it.
mkdir -p build/lint/moc
git grep --untracked -hoP '#include "\K\w+\.moc' | sed 's|^|build/lint/moc/|' | xargs -r touch
(cd build/lint && find "$@" -path '*/Unity/*.cxx' -not -path './CMakeFiles/*') | sed 's|^\./||; s|^|build/lint/|' |
  xargs -r -n1 -P"$CMAKE_BUILD_PARALLEL_LEVEL" "$0" --one
echo "Lint passed."
