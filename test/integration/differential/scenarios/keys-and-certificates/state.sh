cd /srv/pki
stat -c '%n %U %a' * ../ssh/* | sed 's/\.[0-9]*\.[0-9-]*@.*~/.BACKUP/'
for file in *.key; do echo "$file $(head -n 1 "$file") $(openssl pkey -in "$file" -passin pass:hunter2 -noout -text 2>/dev/null | head -n 1)"; done
[ "$(openssl pkey -in convert.key)" = "$(openssl pkey -in given.key)" ] && echo 'the converted key is the same'
steady() { sed -E 's/([0-9A-F]{2}:){19}[0-9A-F]{2}/ID/' | grep -vE '^ +[0-9a-f]{2}(:[0-9a-f]{2})*:?$'; }
for file in *.csr; do echo "$file"; openssl req -in "$file" -noout -verify -text -nameopt utf8,show_type -reqopt no_pubkey 2>&1 | grep -v :error: | steady; done
for file in *.crt; do echo "$file"; openssl x509 -in "$file" -noout -text -certopt no_pubkey,no_serial,no_validity 2>&1 | grep -v :error: | steady; done
openssl x509 -in self.crt -noout -dates 2>/dev/null
for days in 29 31; do openssl x509 -in leaf.crt -noout -checkend $((days * 86400)) 2>/dev/null; done
openssl verify -CAfile root.crt given.crt foreign.crt 2>/dev/null
openssl verify -check_ss_sig -CAfile ca.crt ca.crt 2>/dev/null
cd /srv/ssh
for file in *.pub; do
  echo "$file $(ssh-keygen -l -f "$file" | cut -d ' ' -f 1,3-) $(grep -cFf /srv/first-keys "$file")"
  [ "$(ssh-keygen -y -P hunter2 -f /dev/stdin < "${file%.pub}" 2>/dev/null | cut -d ' ' -f 2)" = "$(cut -d ' ' -f 2 "$file")" ] && echo pair
done
ssh-keygen -y -P '' -f locked >/dev/null 2>&1 || echo 'locked does not open'
