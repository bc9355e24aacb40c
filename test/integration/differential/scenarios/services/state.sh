for name in idle busy restarting reloading unwanted hidden worker@one; do
  echo $name $(systemctl is-active $name) $(systemctl is-enabled $name)
done
ls /etc/rc?.d/*legacy
sort /run/events
