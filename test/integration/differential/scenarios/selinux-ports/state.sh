semanage port -l -n -C
