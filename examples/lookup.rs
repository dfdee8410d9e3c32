//! Fetches rows of a database without telling the server which, and prints each in hex.
//!
//! `cargo run --release --example lookup`

mod command;

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use command::{OnDevice, size};
use ringmill::bfv::{
    Ciphertext, Context, Database, Lookup, Reply, RotationKeys, SecretKey, Security,
};

/// Fetches rows of a random database without telling the server which
#[derive(clap::Parser)]
struct Args {
    /// The number of rows
    #[arg(long, default_value_t = 1 << 20)]
    rows: usize,
    /// The bytes in each
    #[arg(long, default_value_t = 256)]
    row_bytes: usize,
    /// The row that each client wants, from 0 [default: one at random]
    #[arg(long)]
    index: Option<usize>,
    /// How many clients ask in turn, each with keys of its own
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    clients: u16,
    #[command(flatten)]
    device: OnDevice,
}

fn main() -> ExitCode {
    command::main(run)
}

fn run(Args { rows, row_bytes, index, clients, device }: Args) -> Result<()> {
    let params = Lookup::plan(rows, row_bytes, Security::Bits128)?;
    ensure!(index < Some(rows), "the index must be below {rows}, the number of rows");
    let context = Context::new(&params, &device.open()?)?;
    let lookup = Lookup::new(&context, rows, row_bytes)?;
    eprintln!("{rows} rows of {row_bytes} bytes on {}; {params}", context.device().name());

    let mut bytes = Vec::new();
    bytes.try_reserve_exact(rows * row_bytes).context("the rows do not fit in memory")?;
    bytes.resize(rows * row_bytes, 0);
    fastrand::fill(&mut bytes);
    let start = Instant::now();
    let database = Database::new(&lookup, &bytes)?;
    context.device().synchronize()?;
    eprintln!("prepared once, in {:.2?}: {}", start.elapsed(), size(database.memory()));

    for client in 1..=clients {
        let index = index.unwrap_or_else(|| fastrand::usize(..rows));
        let start = Instant::now();
        let key = SecretKey::generate(&context)?;
        let keys = key.galois_keys(&lookup.elements()?)?.to_bytes()?;
        let query = lookup.query(&key, index)?.to_bytes()?;
        let asking = start.elapsed();

        let (reply, phases) = serve(&context, &database, &keys, &query)?;

        let start = Instant::now();
        let row = lookup.open(&key, index, &Reply::from_bytes(&context, &reply)?)?;
        let client_time = asking + start.elapsed();
        ensure!(row == bytes[index * row_bytes..][..row_bytes], "row {index} came back wrong");
        let hex: String = row.iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(std::io::stdout(), "{hex}")?;

        let total: Duration = phases.iter().map(|(_, time)| *time).sum();
        let [keys, query, reply] = [keys, query, reply].map(|bytes| size(bytes.len()));
        eprintln!(
            "client {client} has row {index}: one-time keys {keys}, query {query}, reply {reply}"
        );
        eprintln!("  client {client_time:.1?}, server {total:.1?}");
        for (phase, time) in phases {
            eprintln!("  {:5.1}% {time:8.1?}  {phase}", 100.0 * time.div_duration_f64(total));
        }
    }
    if let Some(peak) = peak_memory() {
        eprintln!("peak memory {}", size(peak));
    }
    Ok(())
}

type Phases = Vec<(&'static str, Duration)>;

/// The server's whole part, from bytes to bytes.
fn serve(
    context: &Context,
    database: &Database,
    keys: &[u8],
    query: &[u8],
) -> Result<(Vec<u8>, Phases)> {
    let (mut phases, mut start) = (Vec::new(), Instant::now());
    let mut done =
        |phase| phases.push((phase, std::mem::replace(&mut start, Instant::now()).elapsed()));
    let keys = RotationKeys::from_bytes(context, keys)?;
    let query = Ciphertext::from_bytes(context, query)?;
    done("read the keys and the query");
    let reply = database.answer_in_phases(&query, &keys, &mut done)?.to_bytes()?;
    done("write the reply");
    Ok((reply, phases))
}

/// The most that this process has had in memory, where the system tells.
fn peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<usize>().ok()? * 1024)
}
