#!/bin/sh
# A sweep as a Slurm job array. Every node must see PLAN, its data and DIR.
#
#     sbatch --array=1-16 examples/plans/slurm.sh PLAN.toml DIR
#
#SBATCH --job-name=rbm-sweep
#SBATCH --cpus-per-task=1
set -eu

# The array must be a range without gaps; it may start anywhere.
shard="$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"
exec rbm sweep "$1" --out "$2" --shard "$shard" --threads "${SLURM_CPUS_PER_TASK:-1}"
