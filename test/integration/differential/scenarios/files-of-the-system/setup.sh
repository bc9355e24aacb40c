printf 'SHELL=/bin/sh\n# mine\n#Ansible: report\n0 0 * * * report\n#Ansible: obsolete\n@reboot old\n' | crontab -u ops -
printf '#Ansible: only\n@daily root true\n' > /etc/cron.d/emptied
printf '[moved.example]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/\ngone.example,192.0.2.9 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/\n' > /etc/ssh/ssh_known_hosts
printf '# tuning\nnet.ipv4.ip_default_ttl = 64\n\nnet.ipv4.tcp_keepalive_time = 600\n' > /etc/sysctl.d/test.conf
echo 'net.ipv4.tcp_fin_timeout = 33' > /etc/sysctl.d/drifted.conf
update-alternatives --install /usr/local/bin/viewer viewer /bin/cat 20
update-alternatives --install /usr/local/bin/viewer viewer /bin/tac 10
update-alternatives --install /usr/local/bin/viewer viewer /bin/ls 5
update-alternatives --set viewer /bin/tac
iptables -A INPUT -p tcp --dport 23 -j DROP
