awk -F: '$3 >= 3000 && $3 < 4000 || $3 == 400 || $1 == "adm" && FILENAME ~ /group/' /etc/passwd /etc/group
getent shadow alice web bob carol dave erin | cut -d: -f1,2,4-
find /home /srv/homes /srv/deep /etc/ssh/keys-frank -path /home/ops -prune -o -printf '%p %U:%G %m\n' | sort
tail -n +1 /home/dave/.ssh/authorized_keys /home/frank/.ssh/authorized_keys /root/.ssh/authorized_keys /etc/ssh/keys-frank
ssh-keygen -y -P 'open sesame' -f /srv/homes/bob/.ssh/id_ed25519 | cut -d' ' -f1,3-
ssh-keygen -y -P '' -f /srv/homes/bob/.ssh/id_ed25519 > /dev/null 2>&1 || echo 'no key without the passphrase'
