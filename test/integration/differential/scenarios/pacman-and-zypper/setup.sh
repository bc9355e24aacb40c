# arch FOLDER NAME VERSION [FIELD...]
arch() {
  file=/srv/arch/$1/$2-$3-1-any.pkg.tar.gz
  printf '%s\n' "pkgname = $2" "pkgver = $3-1" 'arch = any' 'size = 0' > /tmp/.PKGINFO
  shift 3
  printf '%s\n' "$@" >> /tmp/.PKGINFO
  tar -czf "$file" -C /tmp .PKGINFO
}
mkdir -p /srv/arch/main /srv/arch/old /srv/arch/loose /var/lib/pacman /var/cache/pacman/pkg
arch main t-app 1.0 'depend = t-library'
arch main t-top 1.0 'depend = t-base'
arch main t-provider 1.0 'provides = t-virtual'
for each in library other doomed base minor; do arch main t-$each 1.0; done
for each in one two; do arch main t-$each 1.0 'group = t-group'; done
for each in newer stale; do arch old t-$each 1.0 && arch main t-$each 2.0; done
arch loose t-loose 1.0
repo-add -q /srv/arch/main/main.db.tar.gz /srv/arch/main/*.pkg.tar.gz
printf '[options]\nArchitecture = auto\nSigLevel = Never\n[main]\nServer = file:///srv/arch/main\n' > /etc/pacman.conf
pacman -Sy --noconfirm t-doomed t-top
pacman -U --noconfirm /srv/arch/old/*

# suse FOLDER NAME VERSION [FIELD...]
suse() {
  folder=/srv/$1 name=$2 version=$3
  shift 3
  printf '%s\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: test' 'License: none' 'BuildArch: noarch' "$@" \
    '%description' '%files' > /tmp/package.spec
  rpmbuild --quiet -bb --define "_rpmdir $folder" /tmp/package.spec
}
mkdir -p /etc/rpm
echo '%_dbpath /var/lib/rpm' > /etc/rpm/macros.test
suse suse t-app 1.0 'Requires: t-library'
for each in library other doomed in out generic; do suse suse t-$each 1.0; done
for each in newer stale pinned ahead; do suse suse t-$each 1.0 && suse suse t-$each 2.0; done
suse suse-loose t-loose 1.0
createrepo_c -q /srv/suse
zypper -nq addrepo --no-gpgcheck /srv/suse main
zypper -nq install t-newer=1.0 t-stale=1.0 t-ahead t-doomed t-out
