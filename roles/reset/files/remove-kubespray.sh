#!/bin/sh
# Usage: remove-kubespray.sh BIN_DIR PARTS. Kubespray's users, packages, kernel settings and etcd backups stay.
set -e
cd "$1"
rm -rf etcd etcdctl etcdutl etcd-scripts /etc/ssl/etcd/openssl.conf
rmdir /etc/ssl/etcd 2>/dev/null || true
case " $2 " in *" node "*) ;; *) exit 0 ;; esac

rm -rf kubelet kubeadm kubectl crictl nerdctl ctr runc containerd containerd-shim* containerd-stress kubernetes-scripts
rm -rf /opt/cni /etc/cni /etc/crictl.yaml /etc/nerdctl
! grep -qs 'upstream kube_apiserver' /etc/nginx/nginx.conf || rm /etc/nginx/nginx.conf
! grep -qs 'backend kube_api_backend' /etc/haproxy/haproxy.cfg || rm /etc/haproxy/haproxy.cfg
rmdir /etc/nginx /etc/haproxy 2>/dev/null || true
cd /etc/systemd/system
rm -rf containerd.service.d kubelet.service.d
systemctl daemon-reload
