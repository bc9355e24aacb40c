useradd -m -u 3000 guest
echo guest:guest-password | chpasswd
install -d -m 1777 /srv/open
install -d -m 2775 -g adm /srv/shared
install -d -m 700 /srv/tree /srv/tree/branch
install -m 600 /dev/null /srv/tree/branch/leaf
install -m 640 -o guest -g adm /dev/null /srv/owned
