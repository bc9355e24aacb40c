crontab -l
crontab -l -u ops
tail -n +1 /etc/cron.d/sweep /etc/cron.d/emptied /etc/sysctl.d/test.conf /etc/sysctl.d/drifted.conf
stat -c '%n %U %a' /etc/cron.d/sweep /etc/ssh/ssh_known_hosts
sed 's/^|1|[^ ]*/(hashed)/' /etc/ssh/ssh_known_hosts
ssh-keygen -F secret.example -f /etc/ssh/ssh_known_hosts | head -n 1
sysctl net.ipv4.tcp_syncookies net.ipv4.ip_local_port_range net.ipv4.tcp_fin_timeout
readlink -f /etc/localtime
update-alternatives --query tool
update-alternatives --query viewer
iptables -S
