find /srv/open /srv/tree /srv/owned /srv/shared /home/guest/made /etc/forbidden -printf '%p %u:%g %m\n' | sort
