sed -i 's/^# nl_NL ISO/nl_NL ISO/' /etc/locale.gen
locale-gen
printf '# limits\n\nops  hard nofile 1024\nops soft   nofile 512\ndb hard stack 99\ndb soft stack 99\ndb hard memlock unlimited\ndb soft nice -5\n' > /srv/limits
mkdir /srv/pam
for name in a b c d e; do
  cat > /srv/pam/$name <<'EOF'
#%PAM-1.0

auth required pam_env.so
auth	[success=1 default=ignore]	pam_unix.so nullok
account required pam_time.so
# by the clock
@include common-account
session optional pam_motd.so motd=/run/motd
session optional pam_motd.so noupdate
-session optional pam_systemd.so
password requisite pam_pwquality.so retry=3 minlen=8
EOF
done
