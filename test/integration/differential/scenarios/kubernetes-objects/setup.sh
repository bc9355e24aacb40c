for name in same changed older doomed; do helm install $name ./shop --set colour=red >/dev/null; done
