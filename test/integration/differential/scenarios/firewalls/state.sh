grep -h '^### tuple' /etc/ufw/user.rules /etc/ufw/user6.rules
grep -s '<service' /etc/firewalld/zones/public.xml
ls /etc/firewalld/zones/*.xml
