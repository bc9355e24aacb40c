rpm -qa --qf '%{NAME} %{VERSION}\n' | sort
tail -n +1 /etc/yum.repos.d/*
