//! Compiles the hardware kernels with Mesa's AMD compiler, which needs no card, and prints what
//! they cost. Fails if the default kernel for B3/S23 misses its limits.
//!
//! `cargo run --example radeon [RULE]` prints the table, and `--listing N` the code of its row N.

mod compile;
mod listing;

use std::error::Error;
use std::process::Command;

use clap::Parser;
use listing::Costs;
use toruslife::Rule;
use toruslife::shipped::radeon_kernels;

const MAX_REGISTERS: u32 = 128;
const MAX_INSTRUCTIONS_PER_WORD: f64 = 22.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    #[arg(default_value = "B3/S23")]
    rule: String,

    /// The chip, as Mesa names it
    #[arg(long, default_value = "navi21")]
    chip: String,

    /// Print the machine code of this row of the table, counting from 0
    #[arg(long, value_name = "N")]
    listing: Option<usize>,

    /// The driver takes its options from the environment and prints, so it runs in a child.
    #[arg(long, hide = true)]
    compile: Option<usize>,
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    let rule: Rule = arguments.rule.parse()?;
    let kernels = radeon_kernels(&rule);
    if let Some(index) = arguments.compile {
        return compile::compile(&kernels.get(index).ok_or("there is no such kernel")?.wgsl);
    }
    if let Some(index) = arguments.listing {
        print!("{}", driver_output(&arguments, index)?);
        return Ok(());
    }
    println!("{:28}registers  spills  vector instructions per 32 useful cells", "kernel");
    let mut default_fits = true;
    for (index, kernel) in kernels.iter().enumerate() {
        let Costs { registers, spills, loop_instructions } =
            Costs::read(&driver_output(&arguments, index)?)?;
        let per_word = loop_instructions as f64 / kernel.useful_words;
        println!("{:28}{registers:<11}{spills:<8}{per_word:.1}", kernel.name);
        default_fits &= index > 0
            || registers <= MAX_REGISTERS && spills == 0 && per_word <= MAX_INSTRUCTIONS_PER_WORD;
    }
    if rule == Rule::default() && !default_fits {
        let limits = format!("{MAX_REGISTERS}, 0 and {MAX_INSTRUCTIONS_PER_WORD}");
        return Err(format!("the first kernel is past the limits of {limits}").into());
    }
    Ok(())
}

fn driver_output(arguments: &Arguments, index: usize) -> Outcome<String> {
    let output = Command::new(std::env::current_exe()?)
        .args(["--compile", &index.to_string(), "--", &arguments.rule])
        .env("RADV_FORCE_FAMILY", &arguments.chip)
        .env("RADV_DEBUG", "shaders,shaderstats,nocache")
        .env("NODEVICE_SELECT", "1")
        .output()?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(text.into()) }
}
