ls /srv/env/lib/python3*/site-packages
