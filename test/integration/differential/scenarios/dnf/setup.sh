# build FOLDER NAME VERSION [FIELD...]
build() {
  folder=/srv/www/$1 name=$2 version=$3
  shift 3
  printf '%s\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: test' 'License: none' 'BuildArch: noarch' "$@" \
    '%description' '%files' > /tmp/package.spec
  rpmbuild --quiet -bb --define "_rpmdir $folder" /tmp/package.spec
}
# Debian keeps rpm's database in the user's home, where dnf does not look.
mkdir -p /etc/rpm /etc/yum.repos.d
echo '%_dbpath /var/lib/rpm' > /etc/rpm/macros.test
build main t-app 1.0 'Requires: t-library'
for each in library doomed; do build main t-$each 1.0; done
for each in newer stale; do build main t-$each 1.0 && build main t-$each 2.0; done
build extra t-extra 1.0
createrepo_c -q /srv/www/main
createrepo_c -q /srv/www/extra
printf '[main-packages]\nbaseurl = http://127.0.0.1:8080/main\ngpgcheck = 0\nname = Main\n\n' > /etc/yum.repos.d/test.repo
printf '[gone]\nname=Gone\nbaseurl=http://127.0.0.1:8080/gone\nenabled=0\n' > /etc/yum.repos.d/gone.repo
dnf -qy --releasever 9 install t-newer t-stale-1.0 t-doomed
