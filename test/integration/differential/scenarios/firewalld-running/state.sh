firewall-cmd --list-all
firewall-cmd --zone work --list-rich-rules
grep -sh "<port\|<zone" /etc/firewalld/zones/*.xml
