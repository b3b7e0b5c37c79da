# Describes the node. The first job of a run that starts there does it for all the others.
#
#     describe.sh FILE TIME

say() { sed -n "/./s/^/$1 /p"; }
{
    echo "at $2"
    uname -sr | say kernel
    { sed -n 's/^model name[^:]*: *//p; /^$/q' /proc/cpuinfo | grep . || LC_ALL=C lscpu | sed -n 's/^Model name: *//p'; } | say cpu
    # The driver's files show every GPU, whichever this job has, and do not hang as nvidia-smi can.
    if [ -d /proc/driver/nvidia/gpus ]; then
        sed -n 's/^Model:[[:space:]]*//p' /proc/driver/nvidia/gpus/*/information | say gpu
        say gpu_driver </sys/module/nvidia/version
    elif [ -e /dev/kfd ]; then
        cat /sys/class/drm/card*/device/product_name | say gpu
        say gpu_driver </sys/module/amdgpu/version
    elif command -v nvidia-smi >/dev/null && found=$(timeout 5 nvidia-smi --query-gpu=name,driver_version --format=csv,noheader); then
        echo "$found" | sed 's/, [^,]*$//' | say gpu
        echo "$found" | sed 's/.*, //' | say gpu_driver
    fi
    true
} >"${1%/*}/.${1##*/}.$$" && mv "${1%/*}/.${1##*/}.$$" "$1"
