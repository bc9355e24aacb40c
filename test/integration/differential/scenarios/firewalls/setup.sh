ufw deny from 192.0.2.0/24 to any port 23
