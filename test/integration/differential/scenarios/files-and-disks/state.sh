cd /srv
find acl ! -type l | sort | xargs getfacl
getcap caps/*
dpkg-divert --list '/srv/*' | sort
grep . divert/*
find in | sort
stat -c '%n %U %a' out/*
for file in out/*.t??; do echo "$file"; tar -tf "$file" | sort; done
for file in out/*.zip; do echo "$file"; unzip -Z1 "$file" | sort; done
zcat in/a.txt.gz out/old.txt.gz
xzcat out/a.xz
tar -xOf out/old.tgz
blkid -c /dev/null -s TYPE -s LABEL disks/*
blkid -c /dev/null -s UUID disks/named | grep -c 11111111-2222
dumpe2fs -h disks/grown 2>/dev/null | grep '^Block count'
