//! Markdown tables.

use ringmill_benches::race::geometric_mean;

/// A table with no rows yet, under a caption.
pub fn head(caption: &str, cells: impl IntoIterator<Item = impl ToString>) -> String {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
    format!("\n{caption}\n\n{}{}", row(&cells), row(cells.iter().map(|_| "---")))
}

pub fn row(cells: impl IntoIterator<Item = impl ToString>) -> String {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// Three significant digits.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

/// The peer's time over ours, marked if we lose.
pub fn ratio([ours, peer]: [f64; 2]) -> String {
    let text = figure(peer / ours);
    if peer < 0.995 * ours { format!("*{text}*") } else { text }
}

/// The geometric mean of the ratios.
pub fn mean(times: &[[f64; 2]]) -> String {
    let ratios: Vec<_> = times.iter().map(|[ours, peer]| peer / ours).collect();
    format!("**{}**", figure(geometric_mean(&ratios)))
}
