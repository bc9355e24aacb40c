mkdir /srv/wheels
for release in t_one-1.0 t_one-2.0 t_two-1.0 t_two-2.0 t_doomed-1.0; do
  cd "$(mktemp -d)"
  mkdir $release.dist-info
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${release%-*} ${release#*-} > $release.dist-info/METADATA
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > $release.dist-info/WHEEL
  printf '%s,,\n' $release.dist-info/METADATA $release.dist-info/WHEEL $release.dist-info/RECORD > $release.dist-info/RECORD
  python3 -m zipfile -c /srv/wheels/$release-py3-none-any.whl $release.dist-info
done
printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' > /etc/pip.conf
# The system's pip serves the environment, which is much quicker than giving it its own.
python3 -m venv --without-pip --system-site-packages /srv/env
printf '#!/bin/sh\nexec /srv/env/bin/python -m pip "$@"\n' > /srv/env/bin/pip
chmod 755 /srv/env/bin/pip
/srv/env/bin/pip install -q t_two==1.0 t_doomed
