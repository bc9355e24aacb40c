systemctl start firewalld
firewall-cmd --state
