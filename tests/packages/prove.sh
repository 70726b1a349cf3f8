#!/usr/bin/env bash
# Proves the tarball, the .deb and `./dev install` from a clone: each runs as an ordinary user in a minimal
# Debian that has no build environment, and watches a real server over verified TLS. See docs/installing.md.
#   tests/packages/prove.sh [DEBIAN]    DEBIAN is a fresh `debootstrap --variant=minbase` folder to copy
set -euo pipefail
pristine=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
# shellcheck source=tests/packages/testbed.sh
source tests/packages/testbed.sh

prove_files() {
  local share=$1/share page
  desktop-file-validate "$debian$share/applications/relaylens.desktop"
  appstreamcli validate --no-net "$debian$share"/metainfo/*.xml >/dev/null
  for page in "$debian$share"/man/man1/relaylens*.gz; do zcat "$page" | mandoc -T lint -W warning; done
  passed "the desktop entry, AppStream data and man pages are valid"

  # shellcheck disable=SC2016
  expect 'bash completes a value' undo-sql bash -c 'source "$0"; COMP_WORDS=(relaylens events --format un)
    COMP_CWORD=3; _relaylens relaylens un --format; echo "${COMPREPLY[@]}"' \
    "$debian$share/bash-completion/completions/relaylens"
  # shellcheck disable=SC2016
  expect 'fish completes a value' VERIFY_IDENTITY fish --no-config -c \
    'source $argv[1]; complete -C "relaylens status --ssl-mode VERIFY_I"' "$debian$share/fish/vendor_completions.d/relaylens.fish"
  # shellcheck disable=SC2016
  expect 'zsh completes a value' 'undo-sql' timeout 60 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "fpath+=(${(q)1}); autoload compinit; compinit -uD"
    zpty -wn shell $2; zpty -r shell line "*undo-sql*"; print $line' zsh \
    "$(dirname "$debian$share"/zsh/*/_relaylens)" $'relaylens events --format un\t'
}

prove_command_line() {
  local relaylens=$1/bin/relaylens
  expect 'status over verified TLS' '"reachable": ?true' as_user "$relaylens" status "${login[@]}" "${@:2}" --format json
  expect 'a stream over verified TLS' 'Grüße' as_user "$relaylens" events "mysql://${login[0]}" "${login[@]:1}" "${@:2}"
  expect_failure 'another authority is refused' 'certificate' \
    as_user "$relaylens" status "${login[@]}" --ssl-ca /srv/stranger.pem
  expect_failure 'the demo says how to get a server' 'Install MySQL' as_user "$relaylens" demo
}

# The é takes the system's compose tables. With no window manager, a new dialog can miss the first keys.
types_with_accent() {
  has_copied 'Café' && return
  xdotool key --delay 50 ctrl+a C a f dead_acute e ctrl+a ctrl+c
  return 1
}

prove_window() {
  local name=$1 prefix=$2
  start_window "$prefix/bin/relaylens-gui" "${login[@]}"
  eventually 'the window polls over verified TLS' is_polled
  eventually "it draws with the system's fonts" grep -q /usr/share/fonts/ "/proc/$user_pid/maps"
  eventually 'a dialog opens from the keyboard' open_dialog
  eventually 'typed text arrives' types_with_accent
  import -window root "$pictures/$name.png"
  end_user_program
  [[ ! -s $scratch/output ]] || fail "the window complained: $(<"$scratch/output")"
}

prove_wayland() {
  mkdir -m700 "$debian/run/wayland"
  XDG_RUNTIME_DIR=$debian/run/wayland weston --backend=headless-backend.so --socket=screen --no-config &>/dev/null &
  helpers+=($!)
  eventually 'a Wayland compositor is up' test -S "$debian/run/wayland/screen"
  chown -R $user_id "$debian/run/wayland"
  start_as_user XDG_RUNTIME_DIR=/run/wayland WAYLAND_DISPLAY=screen WAYLAND_DEBUG=client "$1/bin/relaylens-gui"
  eventually 'the window draws on Wayland' grep -q 'wl_surface.*attach(wl_buffer' "$scratch/output"
  end_user_program
}

prove_demo() {
  local child
  start_as_user PATH=/opt/mysql/bin:/usr/bin "$1/bin/relaylens" demo
  eventually 'the demo runs on the mysqld on PATH' grep -q 'orders-3' "$scratch/output"
  end_user_program
  start_window PATH=/opt/mysql/bin:/usr/bin "$1/bin/relaylens-gui" --demo
  eventually "the window's demo starts four servers" has_servers 4
  child=$(pgrep --oldest --parent "$user_pid" mysqld)
  expect 'a child inherits only the variables of the user' '^DISPLAY HOME LANG MYSQL_TEST_LOGIN_FILE PATH$' \
    variables_of "$child"
  sleep 20 # for a chart worth looking at
  import -window root "$pictures/demo.png"
  end_user_program
}

./dev package
rm -rf "$pictures"
mkdir -p "$pictures"
make_debian "$pristine"
start_server
start_screen

echo "== The tarball, with nothing but the base system"
readonly unpacked='/home/dba/moved here'
cp build/packages/*.tar.gz build/packages/*.deb "$debian/srv"
as_user sh -c "tar xf /srv/*.tar.gz && mv relaylens-* '$unpacked'"
prove_command_line "$unpacked" --ssl-ca /srv/authority.pem
expect 'the command line loads no display library' '^0$' \
  as_user sh -c "ldd '$unpacked/bin/relaylens' | grep -cE 'libQt|libX|libGL|wayland|fontconfig' || true"

echo "== The .deb, with nothing but what it depends on"
as_root sh -c 'apt-get update && apt-get install -y --no-install-recommends /srv/*.deb' >"$scratch/apt" 2>&1 ||
  fail "$(<"$scratch/apt")"
expect_failure 'an authority that the system lacks is refused' 'certificate' as_user relaylens status "${login[@]}"
cp "$debian/srv/authority.pem" "$debian/usr/local/share/ca-certificates/authority.crt"
as_root update-ca-certificates >/dev/null
prove_command_line /usr
prove_window deb /usr
prove_wayland /usr
prove_files /usr
as_root dpkg --purge relaylens >/dev/null
expect 'purging leaves nothing' '^0$' as_root sh -c "find /usr /etc -name '*relaylens*' | wc -l"

echo "== The tarball's window and demo"
prove_window tarball "$unpacked"
prove_demo "$unpacked"

echo "== A clone of the last commit, installed and then deleted"
install -D /dev/null "$debian/opt/from source/share/relaylens/history.db"
git clone --quiet "file://$PWD" "$scratch/clone"
(cd "$debian/opt" && "$scratch/clone/dev" install 'from source') >"$scratch/build" 2>&1 || fail "$(tail "$scratch/build")"
expect "the user's data under ~/.local would be left alone" '^history.db$' ls "$debian/opt/from source/share/relaylens"
rm -rf "$scratch/clone"
prove_command_line '/opt/from source'
prove_window clone '/opt/from source'
prove_files '/opt/from source'

echo "== lintian"
# Debian wants a maintainer's address, which only whoever publishes the package can give.
lintian --allow-root --fail-on error,warning --suppress-tags malformed-contact build/packages/*.deb
echo "All passed. Look at the pictures in $pictures."
