# shellcheck shell=bash
# Installs conda-forge environments outside the checkout. Sourced by ./dev.

readonly tools_home=${RELAYLENS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/relaylens-dev}

# The checksum is the one published beside the release, as micromamba-linux-64.sha256.
readonly micromamba_version=2.3.3-0
readonly micromamba_sha256=9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b
readonly micromamba_releases=${RELAYLENS_MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}

say() { printf 'dev: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }

fetch_micromamba() {
  local program=$1 url=$micromamba_releases/$micromamba_version/micromamba-linux-64
  say "none of micromamba, mamba and conda is on PATH; fetching $url"
  [[ $(uname -sm) == 'Linux x86_64' ]] || die "that build is for Linux on x86-64; install micromamba and run this again"
  mkdir -p "${program%/*}"
  curl --fail --location --silent --show-error --output "$program.part" "$url" ||
    die "the download failed; install micromamba, mamba or conda and run this again"
  if ! sha256sum --check --status <<<"$micromamba_sha256  $program.part"; then
    rm -f "$program.part"
    die "the download does not match its published checksum, so it was deleted"
  fi
  chmod +x "$program.part"
  mv "$program.part" "$program"
}

# Prints the path of a program that can install conda packages.
package_manager() {
  command -v micromamba || command -v mamba || command -v conda || {
    local program=$tools_home/micromamba-$micromamba_version/micromamba
    [[ -x $program ]] || fetch_micromamba "$program"
    echo "$program"
  }
}

# environment NAME PACKAGE...: prints the prefix holding these packages, installing it if needed.
environment() {
  local name=$1 prefix manager
  shift
  prefix=$tools_home/$name-$(sha256sum <<<"$*" | cut -c1-10)
  mkdir -p "$tools_home"
  {
    flock 9 # two checkouts may ask at once
    if [[ ! -e $prefix/.complete ]]; then
      manager=$(package_manager) || exit
      say "installing $name into $prefix"
      rm -rf "$prefix"
      MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$tools_home/packages} \
        "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
        die "could not install $name"
      touch "$prefix/.complete"
    fi
  } 9>"$prefix.lock"
  echo "$prefix"
}

build_environment() {
  local packages
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' environment.yml)
  environment build "${packages[@]}"
}

# Debian's packages are unpacked, not installed: that needs no root and starts no service.
unpack_mariadb() {
  local prefix=$tools_home/mariadb
  if [[ ! -e $prefix/.complete ]]; then
    command -v apt-get >/dev/null || die "MariaDB comes from Debian's packages, and apt-get is not on PATH"
    say "unpacking MariaDB into $prefix"
    rm -rf "$prefix"
    mkdir -p "$prefix/debs"
    (cd "$prefix/debs" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" \
      mariadb-server-core mariadb-server mariadb-client-core mariadb-client liburing2 libpmem1 \
      libaio1 libndctl6 libdaxctl1 libnuma1 >&2) || die "could not download MariaDB; run apt-get update first"
    for deb in "$prefix"/debs/*.deb; do dpkg-deb --extract "$deb" "$prefix"; done
    rm -r "$prefix/debs"
    touch "$prefix/.complete"
  fi
  echo "$prefix/usr"
}

# link_server FLAVOUR: makes build/servers/FLAVOUR point at that server's installation.
link_server() {
  local prefix
  case $1 in
  5.7) prefix=$(environment mysql-5.7 mysql=5.7.20) ;;
  8.0) prefix=$(environment mysql-8.0 mysql-server=8.0.33 mysql-client=8.0.33) ;;
  8.4) prefix=$(environment mysql-8.4 mysql-server=8.4.2 mysql-client=8.4.2) ;;
  9.6) prefix=$(environment mysql-9.6 mysql-server=9.6.0 mysql-client=9.6.0) ;;
  mariadb) prefix=$(unpack_mariadb) ;;
  esac
  mkdir -p build/servers
  ln -sfn "$prefix" "build/servers/$1"
}
