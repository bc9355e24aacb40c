helm list --all-namespaces --no-headers | awk '{ print $1, $2, $3, $(NF - 1), $NF }'
helm get values changed
