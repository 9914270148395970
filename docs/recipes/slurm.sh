#!/usr/bin/env bash
# Checks the module in the current directory as a Slurm job array.
#
#   slurm.sh DIR SHARDS [flags of testera check]
#   slurm.sh /shared/run 64 --bound 9
#
# DIR must be on a file system that the nodes share. The verdict is written to
# DIR/result.txt, and is the exit code of the job whose id this prints. If shards
# ran out of time, run the same command again: each resumes from its checkpoint.
# Set SBATCH_PARTITION, SBATCH_TIMELIMIT and CPUS (for each shard) to suit.
set -euo pipefail
mkdir -p "$1"
dir=$(cd "$1" && pwd)
shards=$2
shift 2

# The nodes need neither Go nor the source.
testera build -o "$dir/harness" ./...
install "$(command -v testera)" "$dir/testera"
cd "$dir"

array=$(sbatch --parsable --job-name=testera --array="0-$((shards - 1))" --cpus-per-task="${CPUS:-1}" \
  --requeue --open-mode=append --output='shard-%a.log' /dev/stdin "$shards" "$@" <<'SHARD'
#!/usr/bin/env bash
i=$SLURM_ARRAY_TASK_ID
exec ./testera check --harness harness --workers "$SLURM_CPUS_PER_TASK" --json \
  --shard "$i/$1" --checkpoint "shard-$i.checkpoint" "${@:2}" >"shard-$i.json"
SHARD
)

# A shard that finds a counterexample exits with 1, so the merge runs however they end.
sbatch --parsable --job-name=testera-merge --dependency="afterany:${array%;*}" \
  --output=result.txt --wrap='./testera merge shard-*.json'
