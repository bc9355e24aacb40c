pacman -Q
echo explicit: $(pacman -Qeq)
rpm -qa | sort
