# The first thing that a lane does on its node. It is the pool's, and goes on to the wrapper of the lane's own run.
#
#     enter.sh LANE

hpc_root=${0%/*} hpc_lane=$1
. "$hpc_lane"
. "$hpc_root/placing.sh"
hpc_enter_lane
unset hpc_batch_name
exec /bin/sh "$hpc_set/wrapper.sh" lane "$hpc_allocation" "$hpc_lane"
