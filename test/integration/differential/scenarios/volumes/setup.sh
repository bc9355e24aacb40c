cd /srv
modprobe loop
for number in 1 2 3 4 5 6 7; do
  truncate -s $((number == 3 ? 500 : 40))M disk$number
  losetup /dev/loop$number disk$number
done
ln -s /dev/loop2 link
vgcreate data /dev/loop3
vgcreate spare /dev/loop5 /dev/loop6
vgcreate doomed /dev/loop7
for name in grown large shrunk doomed; do lvcreate -L 16 -n $name data; done
lvcreate -L 4 -n last doomed
lvcreate -L 300 -n mounted data
mkfs.ext4 -q /dev/data/grown
mkfs.xfs -q /dev/data/mounted
mount /dev/data/mounted /mnt
lvextend -L 320 data/mounted
truncate -s 540M disk3
losetup -c /dev/loop3
