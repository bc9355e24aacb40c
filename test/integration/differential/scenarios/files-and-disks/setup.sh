cd /srv
mkdir -p acl/tree/sub caps divert in/tree/sub in/tree/empty in/old/sub out disks
touch acl/file acl/shared acl/tree/sub/file
ln -s file acl/link
setfacl -m u:ops:r,u:daemon:r,g:ops:r acl/shared
for name in plain one two kept; do cp /bin/true caps/$name; done
setcap cap_net_raw=ep caps/one cap_net_raw=ep caps/kept cap_chown,cap_net_raw=ep caps/two
for name in a b c d e f f.distrib g g.distrib; do echo $name > divert/$name; done
for name in c d e; do dpkg-divert --quiet --local --rename /srv/divert/$name; done
for name in a.txt old.txt tree/a.txt tree/b.log 'tree/sub/c d' tree/sub/e.log tree/.hidden old/sub/x; do echo "$name" > "in/$name"; done
ln -s a.txt in/tree/link
cd disks
truncate -s 8M blank kept forced grown named vfat swap wiped
truncate -s 300M xfs btrfs
mkfs.ext2 -q -L kept kept
for name in forced grown named wiped; do mkfs.ext4 -q $name; done
truncate -s 16M grown
