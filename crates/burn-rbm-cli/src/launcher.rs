//! What `mpirun` and `srun` tell a process through its environment, with or without MPI in the build.

use std::env;

/// Open MPI's, that of MPICH and Intel MPI, and Slurm's.
const RANK_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"];

/// This process's number among those that were started with it.
pub(crate) fn rank() -> Option<usize> {
    let read = |name| env::var(name).ok()?.parse().ok();
    RANK_VARIABLES.into_iter().find_map(read)
}

/// A name that those processes share, and no others do. It is fit for a file.
pub(crate) fn job() -> Option<String> {
    let slurm = || {
        env::var("SLURM_JOB_ID")
            .ok()
            .zip(env::var("SLURM_STEP_ID").ok())
    };
    let of_slurm = || slurm().map(|(job, step)| format!("{job}-{step}"));
    let name = env::var("PMIX_NAMESPACE").ok().or_else(of_slurm)?;
    Some(name.replace(|mark: char| !mark.is_ascii_alphanumeric(), "-"))
}

/// Whether rank 0 was given the same call, and will say what is wrong with it.
pub(crate) fn follows_another() -> bool {
    rank().is_some_and(|rank| rank > 0) && env::args_os().any(|word| word == "--distributed")
}
