# build FOLDER NAME VERSION [FIELD...] adds a package to the flat repository in that folder.
build() {
  folder=/srv/www/$1 name=$2 version=$3 root=$(mktemp -d)
  shift 3
  mkdir -p "$folder" "$root/DEBIAN" "$root/etc"
  chmod 755 "$root"
  echo "$version" > "$root/etc/$name.conf"
  echo "/etc/$name.conf" > "$root/DEBIAN/conffiles"
  printf '%s\n' "Package: $name" "Version: $version" 'Architecture: all' 'Maintainer: tests' "$@" 'Description: test' \
    > "$root/DEBIAN/control"
  printf '#!/bin/sh\n/usr/sbin/policy-rc.d 2> /dev/null; echo "%s: policy $?" >> /run/configured\n' "$name" > "$root/DEBIAN/postinst"
  chmod 755 "$root/DEBIAN/postinst"
  file=${name}_$version.deb
  dpkg-deb -Zgzip --build "$root" "$folder/$file" > /dev/null
  {
    cat "$root/DEBIAN/control"
    printf 'Filename: %s\nSize: %s\n' "$file" "$(wc -c < "$folder/$file")"
    printf 'SHA256: %s\n\n' "$(sha256sum < "$folder/$file" | cut -d' ' -f1)"
  } >> "$folder/Packages"
}
build main t-app 1.0 'Depends: t-library' 'Recommends: t-suggested'
build main t-provider 1.0 'Provides: t-virtual'
for each in library suggested doomed-a doomed-b held orphan; do build main t-$each 1.0; done
for each in pinned minimum newer stale; do build main t-$each 1.0 && build main t-$each 2.0; done
build extra t-extra 1.0
build loose t-file 1.0
build loose t-url 1.0

# The web server answers one request a connection.
echo 'Acquire::Languages "none"; Acquire::http::Pipeline-Depth "0";' > /etc/apt/apt.conf.d/test
echo 'deb [trusted=yes] http://127.0.0.1:8080/main ./' > /etc/apt/sources.list
apt-get update
apt-get install -y t-minimum=1.0 t-newer t-stale=1.0 t-doomed-a t-doomed-b t-held t-orphan
apt-mark auto t-orphan
echo '# deb http://127.0.0.1:8080/other ./' > /etc/apt/sources.list.d/kept.list
mkdir -p /srv/www/gone
: > /srv/www/gone/Packages
echo 'deb [trusted=yes] http://127.0.0.1:8080/gone ./' > /etc/apt/sources.list.d/gone.list
