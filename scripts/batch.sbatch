#!/usr/bin/env bash
# Shares a folder among the tasks of a Slurm array. The arguments are those of `tilewright batch`:
#   sbatch scripts/batch.sbatch /shared/scans /shared/done --recipe /shared/portra.toml --recursive
# Every node must see both folders at the same paths, and have tilewright on its PATH.
# Submitting it again does only what is left.
#SBATCH --job-name=tilewright
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --requeue
#SBATCH --output=tilewright-%A-%a.log
set -euo pipefail

# To rerun only some tasks, keep the first array's size: SHARDS=8 sbatch --array=3,5 ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
# Half of the task's memory, in MiB, is for pixels.
memory=$((${SLURM_MEM_PER_NODE:-4096} / 2))

exec tilewright batch "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --threads "${SLURM_CPUS_PER_TASK:-1}" --memory "${memory}MiB" --scratch "${TMPDIR:-/tmp}"
