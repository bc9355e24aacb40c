locale -a
grep -v '^#' /etc/locale.gen | grep .
tail -n +1 /srv/limits /etc/security/limits.d/ops.conf
stat -c '%n %U %a' /srv/limits /etc/security/limits.d/ops.conf /srv/pam/?
ls /srv /srv/pam | grep -c '~$'
# Ansible spaces every rule anew, and notes the time.
for file in /srv/pam/?; do echo "$file"; grep -v '^# Updated by Ansible' "$file" | tr -s ' \t' ' ' | sed 's/ $//'; done
