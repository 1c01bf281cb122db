#!/usr/bin/env bash
# Sets up a JupyterHub for one course, writing only under FOLDER. See docs/hosting.md.
# Running it again upgrades the software, and keeps the course and the hub's settings.
set -euo pipefail

refuse() { echo "install.sh: $*" >&2; exit 1; }

[ $# = 4 ] || refuse "usage: hub/install.sh FOLDER PROFESSOR STAFF_GROUP STUDENT_GROUP"
top=$(realpath -m "$1") professor=$2 staff=$3 students=$4 python=${PYTHON:-/usr/bin/python3}
cd "$(dirname "$0")/.."
umask 022

[ "$(id -u)" = 0 ] || refuse "run this as root."
for group in "$staff" "$students"; do
    getent group "$group" >/dev/null || refuse "there is no group $group."
done
[ "$staff" != "$students" ] || refuse "staff and students need a group each."
[[ " $(id -nG "$professor") " == *" $staff "* ]] || refuse "$professor is not in $staff."
[ -d "$top/hub" -a -d "$top/staff" ] || [ -z "$(ls -A "$top" 2>/dev/null)" ] || refuse "$top is not empty."
as_professor() { runuser -u "$professor" -- "$@"; }
as_professor "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' ||
    refuse "set PYTHON to a Python from 3.11 to 3.14 that every account can run."

install -d -m 755 "$top"
install -d -m 700 "$top/hub"
# Only the staff's environment has statlabs, which brings the masters with it.
install -d -m 750 -g "$staff" "$top/staff"
as_professor test -x "$top" || refuse "other accounts cannot reach $top."
"$python" -m venv "$top/staff"
"$python" -m venv --without-pip "$top/students"
"$top/staff/bin/pip" install --quiet --disable-pip-version-check -c constraints.txt uv
add() {
    "$top/staff/bin/uv" pip install --quiet --compile-bytecode --python "$top/$1/bin/python" \
        -c constraints.txt jupyterhub "${@:2}"
}
add students -r pyproject.toml
add staff --reinstall-package statlabs .

for role in staff students; do
    cp -R "hub/$role/." "$top/$role/etc/jupyter"
    install -m 755 hub/start-server "$top/$role/bin"
    rm -f "$top/$role/.lock"  # uv leaves it open to all
    chmod -R a+rX "$top/$role/etc/jupyter"
done
if [ ! -e "$top/hub/jupyterhub_config.py" ]; then
    sed "s/STAFF_GROUP/$staff/; s/STUDENT_GROUP/$students/" hub/jupyterhub_config.py \
        >"$top/hub/jupyterhub_config.py"
fi

if [ ! -e "$top/course" ]; then
    install -d -m 1777 "$top/exchange"
    install -d -m 2775 -o "$professor" -g "$staff" "$top/exchange/statlabs"
    new=$(mktemp -d -p "$top/hub")  # so that a run that is stopped leaves no half-made course
    "$top/staff/bin/statlabs" init "$new" >/dev/null
    sed -i '/^# An exchange for this machine/,/^$/d' "$new/nbgrader_config.py"
    cat hub/course_settings.py >>"$new/nbgrader_config.py"
    chown -R "$professor:$staff" "$new"
    chmod -R g+rwX "$new"
    find "$new" -type d -exec chmod g+s {} +
    mv "$new" "$top/course"
fi

echo "Set the time zone in $top/course/nbgrader_config.py. Then start the hub, as root:"
echo "  $top/staff/bin/jupyterhub -f $top/hub/jupyterhub_config.py"
