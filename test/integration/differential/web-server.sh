# Serves /srv/www at http://127.0.0.1:8080, with nothing but systemd and sh.
cat > /usr/local/bin/answer-http <<'EOF'
#!/bin/sh
read -r method path version
while read -r header && [ ${#header} -gt 1 ]; do :; done
if [ -f "/srv/www$path" ]; then
  printf 'HTTP/1.0 200 OK\r\nConnection: close\r\nContent-Length: %s\r\n\r\n' "$(wc -c < "/srv/www$path")"
  cat "/srv/www$path"
else
  printf 'HTTP/1.0 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n'
fi
EOF
chmod 755 /usr/local/bin/answer-http
printf '[Socket]\nListenStream=127.0.0.1:8080\nAccept=yes\n' > /etc/systemd/system/www.socket
printf '[Service]\nExecStart=-/usr/local/bin/answer-http\nStandardInput=socket\n' > /etc/systemd/system/www@.service
systemctl start www.socket
