echo '# static file systems' > /etc/fstab
for name in resized resting doomed; do
  mkdir /mnt/$name
  printf 'tmpfs\t/mnt/%s\ttmpfs\tsize=1m\t0\t0\n' $name >> /etc/fstab
  mount /mnt/$name
done
printf '%s none swap sw,noauto 0 0\n' /swap-one /swap-two >> /etc/fstab
echo '127.0.1.1 renamed.example renamed' >> /etc/hosts
