cd /lib/systemd/system
for name in idle busy restarting reloading unwanted hidden worker@; do
  cat > $name.service <<EOF
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'echo start %n >> /run/events'
ExecReload=/bin/sh -c 'echo reload %n >> /run/events'
ExecStop=/bin/sh -c 'echo stop %n >> /run/events'
[Install]
WantedBy=multi-user.target
EOF
done
printf '[Service]\nType=oneshot\nExecStart=/bin/false\n' > broken.service
cat > /etc/init.d/legacy <<'EOF'
#!/bin/sh
### BEGIN INIT INFO
# Provides: legacy
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in
  start) touch /run/legacy; echo start legacy >> /run/events ;;
  stop) rm -f /run/legacy; echo stop legacy >> /run/events ;;
  status) [ -e /run/legacy ] || exit 3; echo 'legacy is running' ;;
esac
EOF
chmod 755 /etc/init.d/legacy
systemctl mask hidden
systemctl enable --now busy restarting
