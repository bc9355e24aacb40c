groupadd -g 3100 old
groupadd -g 3110 doomed
useradd -m -u 3200 -p '$6$old$hash' -e 2040-01-01 -G adm carol
useradd -M -u 3201 -p '$6$old$hash' -G adm,old dave
useradd -m -u 3202 erin
useradd -m -u 3203 frank
mkdir -p /home/frank/.ssh /root/.ssh
printf '# keys\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/ one\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKD2UiGnjgjj6p3o3eTVR8xyIsz1K4M8cY6XUknxftzb two\n' | tee /home/frank/.ssh/authorized_keys > /root/.ssh/authorized_keys
