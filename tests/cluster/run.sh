#!/bin/bash
# Shards a sweep under mpirun, srun and a job array, and compares each merge with one whole run.
# The Slurm is a private one, of one node on loopback, which lives in a scratch folder. mpirun listens on
# every interface that it sees, so all of this runs in a network namespace that has no other.
set -euo pipefail
export TUMBLE=$1
root=$(realpath "$(dirname "$0")/../..")
PATH=$PATH:/usr/sbin

for program in munged slurmctld slurmd sbatch mpirun ip unshare; do
    if ! command -v $program >/dev/null; then
        echo "This needs: sudo apt-get install munge slurmctld slurmd slurm-client openmpi-bin iproute2" >&2
        exit 1
    fi
done

if [ "${2:-}" != isolated ]; then
    as_user=()
    [ "$(id -u)" = 0 ] || as_user=(--map-root-user)
    exec unshare --net "${as_user[@]}" bash "$0" "$1" isolated
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with only the usual address, the C library resolves no IPv4 name for Slurm

scratch=$(mktemp -d)
daemons=()
finish() {
    status=$?
    [ $status = 0 ] || tail -n 15 "$scratch"/*.log "$scratch"/*.shards/*.log >&2 || true
    [ ${#daemons[@]} = 0 ] || kill "${daemons[@]}" || true
    wait
    rm -rf "$scratch"
}
trap finish EXIT
chmod 755 "$scratch"
cd "$scratch"

wait_until() {
    for _ in $(seq 300); do
        kill -0 "${daemons[@]: -1}" || break
        "$@" && return
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    exit 1
}
is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
has_no_jobs() { [ -z "$(squeue -h)" ]; }

start_slurm() {
    local host
    host=$(hostname -s)
    export SLURM_CONF=$scratch/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MailProg=/bin/true
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=$host Default=YES
END
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    munged -F --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" --pid-file="$scratch/munged.pid" \
        --seed-file="$scratch/munge.seed" >munged.log 2>&1 &
    daemons+=($!)
    wait_until test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    daemons+=($!)
    slurmd -D >slurmd.log 2>&1 &
    daemons+=($!)
    wait_until is_idle
}

scene=("$root/configs/toss.yaml" --set 'description=a b; c')
"$TUMBLE" run "${scene[@]}" -o whole.h5 -q

echo "mpirun"
mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca btl self --mca plm isolated -n 3 \
    "$TUMBLE" run "${scene[@]}" --shard auto -o 'mpi-{shard}.h5' -q
"$TUMBLE" merge mpi-*.h5 -o mpi.h5 -q
cmp whole.h5 mpi.h5

start_slurm

echo "srun in a job array"
sbatch --wait --quiet --array=1-2 --ntasks=2 --output=array.log <<END
#!/bin/bash
srun $(printf '%q ' "$TUMBLE" run "${scene[@]}") --shard auto -q
END
"$TUMBLE" merge toss.shard-{0,1,2,3}.h5 -o srun.h5 -q
cmp whole.h5 srun.h5

echo "tumble-slurm"
"$root/cli/packaging/tumble-slurm" 5 "${scene[0]}" 'all of it.h5' "${scene[@]:1}" -q -- --time=5
wait_until has_no_jobs
cmp whole.h5 'all of it.h5'
echo "Every merge has the bytes of the whole run."
