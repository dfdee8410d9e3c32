//! The results, for people.

use super::{Results, Row};

/// A heading, and the cell of a row that has one.
type Column = (&'static str, fn(&Row) -> Option<String>);

const COLUMNS: [Column; 9] = [
    ("n", |row| Some(row.degree.to_string())),
    ("bits", |row| Some(row.modulus_bits.to_string())),
    ("batch", |row| Some(row.batch.to_string())),
    ("on device, µs", |row| row.device_us.map(time)),
    ("each, µs", |row| {
        row.device_us.filter(|_| row.batch > 1).map(|all| time(all / row.batch as f64))
    }),
    ("with transfers, µs", |row| Some(time(row.with_transfers_us))),
    ("launches", |row| row.launches.map(|count| count.to_string())),
    ("transfers", |row| row.transfers.filter(|&count| count > 0).map(|count| count.to_string())),
    ("bandwidth", |row| row.bandwidth_share.map(|share| format!("{:.0}%", 100.0 * share))),
];

fn time(microseconds: f64) -> String {
    let decimals = usize::from(microseconds < 100.0) + usize::from(microseconds < 10.0);
    format!("{microseconds:.decimals$}")
}

pub fn lines(results: &Results) -> Vec<String> {
    let (rate, mib) = (results.bandwidth_gb_s, results.bandwidth_buffer_bytes >> 20);
    let mut lines = vec![
        format!(
            "{}: {}; host threads: {}",
            results.device, results.description, results.host_threads
        ),
        format!("Memory bandwidth: {rate:.1} GB/s, in a plain pass over {mib} MiB"),
    ];
    if results.simulated {
        lines.push(
            "The device is simulated: its counts hold, but its times say nothing of hardware."
                .into(),
        );
    }
    for (title, rows) in
        [("Transforms", &results.transforms), ("Fields", &results.fields), ("BFV", &results.bfv)]
    {
        if !rows.is_empty() {
            lines.push(String::new());
            lines.extend(table(title, rows));
        }
    }
    lines
}

/// The columns that have anything in them, aligned.
fn table(title: &str, rows: &[Row]) -> Vec<String> {
    let names = [title].into_iter().chain(rows.iter().map(|row| row.operation));
    let name_width = names.clone().map(str::len).max().unwrap_or(0);
    let mut lines: Vec<String> = names.map(|name| format!("{name:name_width$}")).collect();
    for (heading, cell) in
        COLUMNS.iter().filter(|(_, cell)| rows.iter().any(|row| cell(row).is_some()))
    {
        let cells = [heading.to_string()]
            .into_iter()
            .chain(rows.iter().map(|row| cell(row).unwrap_or_default()));
        let width = 2 + cells.clone().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &format!("{cell:>width$}");
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}
