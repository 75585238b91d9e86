//! What a process does when `mpirun` or `srun` has started several.

use std::sync::Arc;

use super::console;
use crate::world::workshop::Ranks;

/// The variables in which launchers give the number of ranks and a process's own. Open MPI comes
/// first, because under Slurm it starts its helpers with `srun`.
const LAUNCHERS: [[&str; 2]; 4] = [
    ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"],
    ["PMI_SIZE", "PMI_RANK"],
    ["MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"],
    ["SLURM_STEP_NUM_TASKS", "SLURM_PROCID"],
];

/// If it is set, each process is a job of its own.
const ALONE: &str = "TORUSLIFE_ALONE";

const BAD_USAGE: u8 = 2;

/// The whole program, with the ranks that it leads. It returns the exit code.
type Program = fn(Option<Arc<dyn Ranks>>) -> u8;

/// The number of ranks and this one's, if there are several.
fn launched() -> Option<[u32; 2]> {
    let number = |name: &str| std::env::var(name).ok()?.parse().ok();
    let found = LAUNCHERS.iter().find_map(|[ranks, rank]| Some([number(ranks)?, number(rank)?]));
    found.filter(|[ranks, _]| *ranks > 1 && std::env::var_os(ALONE).is_none())
}

pub(super) fn is_a_rank() -> bool {
    launched().is_some()
}

pub(super) fn run(program: Program) -> u8 {
    launched().map_or_else(|| program(None), |launch| take_part(program, launch))
}

/// Only rank 0 fails, because a launcher would end it before it has said why.
fn refuse(reason: &str, [ranks, rank]: [u32; 2]) -> u8 {
    if rank != 0 {
        return 0;
    }
    console::tell(&format!(
        "error: this was started as {ranks} ranks, but {reason}\nto run {ranks} separate jobs, set {ALONE}=1"
    ));
    BAD_USAGE
}

#[cfg(not(feature = "mpi"))]
fn take_part(_: Program, launch: [u32; 2]) -> u8 {
    refuse("this build has no MPI; install it with `--features mpi`", launch)
}

#[cfg(feature = "mpi")]
fn take_part(program: Program, launch: [u32; 2]) -> u8 {
    use super::interrupt;
    use crate::engine::cluster::{Cluster, Hooks};

    let hooks = Hooks {
        wants_to_stop: interrupt::requested,
        stop: interrupt::request,
        tell: console::note,
    };
    let (_membership, cluster) = match Cluster::join(crate::world::ranks::outfit, hooks) {
        Ok(joined) => joined,
        Err(error) => return refuse(&error.to_string(), launch),
    };
    if cluster.ranks != launch[0] {
        return refuse(
            "its MPI library does not know this launcher; try that library's mpirun, or srun --mpi=pmix",
            launch,
        );
    }
    if cluster.rank == 0 {
        let code = program(Some(Arc::new(cluster.clone())));
        cluster.dismiss();
        return code;
    }
    // After a signal, rank 0 still needs this band for the checkpoint.
    let _hold = interrupt::Hold::silent();
    interrupt::install();
    interrupt::install_for_sigterm();
    if let Err(error) = cluster.serve() {
        console::tell(&format!("error: {error}"));
        // A proper end of MPI would wait for rank 0, which waits for this one.
        signal_hook::low_level::exit(1);
    }
    0
}
