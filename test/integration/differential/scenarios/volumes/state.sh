pvs -o pv_name,vg_name,pv_size
vgs -o vg_name,vg_extent_size,vg_size
lvs -o vg_name,lv_name,lv_size,lv_active,origin,pool_lv
tune2fs -l /dev/data/grown | grep '^Block count'
xfs_info /mnt | grep -o '^data.*blocks=[0-9]*'
