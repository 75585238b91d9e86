//! The memory limits that Slurm, systemd and containers put on the process's cgroup, or on one
//! above it.
//!
//! sysinfo does not serve here: it gives up if any ancestor group lacks the memory controller, and
//! counts only the usage of the innermost group.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

struct Limit {
    bytes: u64,
    statistics: PathBuf,
    /// The line of the statistics that gives resident memory. The file cache is left out, because
    /// the kernel reclaims it.
    key: &'static str,
}

static LIMITS: LazyLock<Vec<Limit>> = LazyLock::new(|| {
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    memberships.lines().filter_map(limits_of).flatten().collect()
});

/// A line is `0::/group` in version 2, and such as `4:memory:/group` in version 1.
fn limits_of(membership: &str) -> Option<Vec<Limit>> {
    let (controllers, group) = membership.split_once(':')?.1.split_once(':')?;
    let (root, file, key) = match controllers {
        "" => ("/sys/fs/cgroup", "memory.max", "anon "),
        _ if controllers.split(',').any(|name| name == "memory") => {
            ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ")
        }
        _ => return None,
    };
    let limit = |group: &Path| {
        let folder = Path::new(root).join(group);
        let bytes = fs::read_to_string(folder.join(file)).ok()?.trim().parse().ok()?;
        Some(Limit { bytes, statistics: folder.join("memory.stat"), key })
    };
    Some(Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).collect())
}

impl Limit {
    fn used_bytes(&self) -> Option<u64> {
        let statistics = fs::read_to_string(&self.statistics).ok()?;
        statistics.lines().find_map(|line| line.strip_prefix(self.key)?.parse().ok())
    }
}

/// The least that any group allows, and the least that any has left.
pub(super) fn total_and_free(machine_bytes: u64) -> [u64; 2] {
    let tight = LIMITS.iter().filter(|limit| limit.bytes < machine_bytes);
    tight.fold([u64::MAX; 2], |[total, free], limit| {
        [
            total.min(limit.bytes),
            free.min(limit.bytes.saturating_sub(limit.used_bytes().unwrap_or(0))),
        ]
    })
}
