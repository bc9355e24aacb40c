dpkg-query -W -f '${Package} ${Version} ${Status}\n' 't-*'
echo automatic: $(apt-mark showauto '^t-')
sort /run/configured
ls /etc/t-*.conf /usr/sbin/policy-rc.d* /etc/apt/keyrings
tail -n +1 /etc/apt/sources.list /etc/apt/sources.list.d/*
stat -c '%n %a' /etc/apt/sources.list.d/*
gpg --show-keys --with-colons /etc/apt/trusted.gpg.d/test.gpg 2> /dev/null | grep ^fpr
debconf-show t-app
