//! `ringmill devices`.

use ringmill::Device;

use crate::failure::Result;
use crate::output;

pub fn run() -> Result<()> {
    let line = |device: &Device| format!("{:<11} {}", device.name(), describe(device));
    let lines: Vec<String> = ringmill::devices().iter().map(line).collect();
    output::write_lines(None, &lines)
}

/// The hardware in words, marked if software stands in for it.
pub fn describe(device: &Device) -> String {
    let mark = if device.info().simulated { " (simulated)" } else { "" };
    format!("{}{mark}", device.info().description)
}
