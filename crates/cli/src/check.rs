//! `ringmill check`.

use ringmill_conformance::{Effort, Suite};

use crate::failure::{Failure, Result};
use crate::options::DeviceOption;
use crate::{devices, output, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceOption,
    /// How much to run
    #[arg(long, value_enum, default_value = "full")]
    effort: Level,
    /// Try no larger degree
    #[arg(long, value_name = "N", default_value_t = 1 << 20, value_parser = clap::value_parser!(u32).range(2..))]
    max_degree: u32,
    /// Draw other cases
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// A few small cases for each operation
    Smoke,
    /// Degrees up to 8192, and the widths at which kernels change
    Light,
    /// Every degree and every width
    Full,
}

pub fn run(args: &Args) -> Result<()> {
    let device = args.device.open()?;
    let effort = match args.effort {
        Level::Smoke => Effort::Smoke,
        Level::Light => Effort::Light,
        Level::Full => Effort::Full,
    };
    let suite = Suite::new().effort(effort).max_degree(args.max_degree as usize);
    let report = (suite.seed(args.seed)).run_with_progress(&device, |step| progress::step(step));
    let name = device.name();
    let printed = output::print(format!("{name}: {}\n{report}", devices::describe(&device)));
    // The verdict outranks a closed pipe.
    if !report.passed() {
        return Err(Failure::new(format!(
            "device {name} failed its checks: do not use its results"
        )));
    }
    printed
}
