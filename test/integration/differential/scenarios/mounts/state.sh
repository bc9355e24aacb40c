cat /etc/fstab /etc/hostname
uname -n
ls /mnt /mnt/bound
grep '^tmpfs /mnt/' /proc/mounts | grep -o '/mnt/[^ ]*\|size=[^, ]*'
