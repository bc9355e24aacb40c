mkdir /srv/pki /srv/ssh
cd /srv/pki
exec 2>/dev/null
openssl genrsa -out given.key 2048
openssl genrsa -out small.key 1024
openssl genpkey -algorithm ed25519 -out edwards.key
openssl pkey -in given.key -aes256 -passout pass:hunter2 -out secret.key
cp given.key convert.key
for name in broken.key gone.key gone.csr gone.crt; do echo junk > $name; done
openssl req -new -key given.key -subj /CN=given.example/O=Acme -addext subjectAltName=DNS:given.example,DNS:two.example -out given.csr
cp given.csr stale.csr
for name in root other; do
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $name.key -subj /CN=Root -out $name.crt
done
openssl x509 -req -in given.csr -CA root.crt -CAkey root.key -copy_extensions copy -out given.crt
openssl x509 -req -in given.csr -CA other.crt -CAkey other.key -copy_extensions copy -out foreign.crt
cd /srv/ssh
for name in kept retyped lonely renamed gone; do ssh-keygen -q -t ed25519 -N '' -C old -f $name; done
ssh-keygen -q -t ed25519 -N hunter2 -a 1 -C old -f secret
cat kept.pub lonely.pub renamed.pub secret.pub | cut -d ' ' -f 2 > /srv/first-keys
rm lonely.pub
