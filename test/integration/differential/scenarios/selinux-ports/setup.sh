semanage port -N -a -t ssh_port_t -p tcp 2222
