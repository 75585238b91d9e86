//! Reads the costs of a kernel from the driver's statistics and disassembly.

use crate::Outcome;

/// Instructions that work on all lanes: arithmetic, and each kind of memory.
const VECTOR_PREFIXES: [&str; 6] = ["v_", "image_", "buffer_", "global_", "scratch_", "ds_"];

pub struct Costs {
    pub registers: u32,
    pub spills: u32,
    /// Vector instructions in the longest loop.
    pub loop_instructions: usize,
}

impl Costs {
    pub fn read(output: &str) -> Outcome<Self> {
        let statistic = |name: &str| -> Outcome<u32> {
            let mut values = output.lines().filter_map(|line| line.strip_prefix(name));
            Ok(values.next_back().ok_or(format!("the driver gave no `{name}`"))?.trim().parse()?)
        };
        let (_, code) = output.rsplit_once("disasm:").ok_or("the driver gave no disassembly")?;
        let lines: Vec<Vec<&str>> =
            code.lines().map(|line| line.split_whitespace().collect()).collect();
        let loop_ending_at = |(end, words): (usize, &Vec<&str>)| {
            let label = format!("{}:", words.get(1).filter(|_| words[0].contains("branch"))?);
            let start = lines[..end].iter().position(|words| words.first() == Some(&&*label))?;
            let names = lines[start..end].iter().filter_map(|words| words.first());
            Some(names.filter(|name| VECTOR_PREFIXES.iter().any(|p| name.starts_with(p))).count())
        };
        let longest = lines.iter().enumerate().filter_map(loop_ending_at).max();
        Ok(Self {
            registers: statistic("VGPRs:")?,
            spills: statistic("Spilled VGPRs:")? + statistic("Spilled SGPRs:")?,
            loop_instructions: longest.ok_or("the disassembly has no loop")?,
        })
    }
}
