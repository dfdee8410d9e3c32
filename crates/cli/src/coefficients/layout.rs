//! Arrangements of numbers that may not mean a flat list. Each is refused, never guessed at.

use super::number::split_sign;
use super::scan::{EMPTY_CELL, Entry, Scan, is_quote};
use super::{Remark, quote};

const IF_A_LIST: &str = "If every number is a coefficient, put one on each line";

pub(super) fn check(scan: &Scan) -> Result<(), Remark> {
    let rows: Vec<&[Entry]> = scan.entries.chunk_by(|a, b| a.line == b.line).collect();
    digit_groups(&scan.entries, ",")?;
    digit_groups(&scan.entries, " ")?;
    if !scan.entries[0].listed {
        table(&rows, scan.titles.last().map(|&(_, title)| title))?;
    }
    labels(&scan.entries)?;
    empty_cells(&rows)
}

/// Refuses numbers both inside and outside brackets, as in R's `[1] 5 7`.
fn labels(entries: &[Entry]) -> Result<(), Remark> {
    let Some(odd) = entries.iter().find(|entry| entry.listed != entries[0].listed) else {
        return Ok(());
    };
    let cause = "only some numbers are in brackets, so they could be an index or a label";
    Err(Remark::new(odd.line, format!("{cause}. {IF_A_LIST}")))
}

fn is_padded(entry: &Entry) -> bool {
    matches!(split_sign(entry.text).1.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The digits before any decimal point, if the entry is plain decimal.
fn width(text: &str) -> Option<usize> {
    let whole = text.split('.').next()?;
    whole.bytes().all(|b| b.is_ascii_digit()).then_some(whole.len())
}

/// Whether a run reads as one number in groups of three digits, or in India's twos and a three.
fn is_grouped(run: &[Entry]) -> bool {
    let [head, middle @ .., last] = run else {
        return false;
    };
    let head = split_sign(head.text).1;
    let all_are = |digits| middle.iter().all(|entry| width(entry.text) == Some(digits));
    matches!(width(head), Some(1..=3))
        && !head.starts_with('0')
        && width(last.text) == Some(3)
        && (all_are(3) || last.gap == "," && head.len() < 3 && all_are(2))
}

/// Refuses `1,000` and `12,00`. A run is a stretch of numbers joined by nothing but `mark`.
///
/// A file that is one run is a list, unless leading zeros or quotes say otherwise. A file of
/// several runs already has another separator, so `mark` is suspect if every run fits the pattern.
fn digit_groups(entries: &[Entry], mark: &str) -> Result<(), Remark> {
    let runs: Vec<&[Entry]> =
        (entries.chunk_by(|a, b| a.line == b.line && b.gap == mark)).collect();
    let joined = || runs.iter().copied().filter(|run| run.len() > 1);
    let is_decimal = |run: &[Entry]| mark == "," && run.len() == 2;
    let has_zeros = |run: &&[Entry]| {
        let padded_tail = !is_padded(&run[0]) && run[1..].iter().any(is_padded);
        padded_tail && (is_grouped(run) || is_decimal(run))
    };
    let wrapped_list = entries[0].listed && runs.iter().all(|run| starts_line(entries, run));
    let separated = runs.len() > 1 && !wrapped_list || entries[0].gap.ends_with(is_quote);
    let all_fit = joined().all(is_grouped)
        || runs.len() > 1 && runs.iter().all(|run| is_decimal(run) && run[1].text == "0");
    let suspect = (joined().find(has_zeros)).or(joined().next().filter(|_| separated && all_fit));
    let Some(run) = suspect else {
        return Ok(());
    };
    let texts: Vec<&str> = run.iter().map(|entry| entry.text).collect();
    let shown = quote(&texts.join(mark));
    let form = if is_grouped(run) { "in digit groups" } else { "with a decimal comma" };
    let count = run.len();
    Err(Remark::new(
        run[0].line,
        format!(
            "{shown} could be one number {form} or {count} numbers. Save plain digits, or, if \
             they are {count} coefficients, put one on each line"
        ),
    ))
}

/// Whether `run` is the first thing on its line.
fn starts_line(entries: &[Entry], run: &[Entry]) -> bool {
    let first = entries.partition_point(|entry| entry.line < run[0].line);
    std::ptr::eq(&entries[first], &run[0])
}

/// Whether the entries count up from 0 or 1, or down to 0.
fn is_index<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> bool {
    let whole = |entry: &Entry| super::number::parse(entry.text).ok()?.try_into().ok();
    let Some(index) = entries.map(whole).collect::<Option<Vec<usize>>>() else {
        return false;
    };
    let n = index.len();
    let index = || index.iter().copied();
    index().eq(0..n) || index().eq(1..=n) || n > 2 && index().eq((0..n).rev())
}

/// Refuses a table with an index, or with several named columns.
fn table(rows: &[&[Entry]], header: Option<&str>) -> Result<(), Remark> {
    let columns = rows[0].len();
    // pandas heads an unnamed column with `0`, so the first row may be one short.
    let body = match rows {
        [[_], body @ ..] if body.len() > 1 && body[0].len() == 2 => body,
        _ => rows,
    };
    let width = body[0].len();
    let column = |c: usize| body.iter().map(move |row| &row[c]);
    // Blank cells at the ends of rows do not hide an index.
    let is_indexed = body.len() > 2 && body.iter().any(|row| row.len() > 1) && is_index(column(0));
    let is_regular = body.len() > 1 && width > 1 && body.iter().all(|row| row.len() == width);
    if !is_indexed && !is_regular {
        return Ok(());
    }
    let names = header.map_or(0, |header| {
        let cells = header.split([',', ';', '\t']);
        cells.filter(|cell| !cell.trim().is_empty()).count()
    });
    let all = || body.iter().copied().flatten();
    let what = if is_index(column(0)) {
        "whose first column is an index"
    } else if body.len() > 2 && is_index(column(width - 1)) {
        "whose last column is an index"
    } else if body.len() == 2
        && width > 2
        && body[0][0].text == "0"
        && is_index(body[0].iter())
        && !is_index(all())
    {
        "whose first row is an index"
    } else if names == columns && columns > 1 {
        "of several named columns"
    } else {
        return Ok(());
    };
    Err(Remark::new(
        body[0][0].line,
        format!(
            "this looks like a table {what}. Save only the coefficients (in pandas: index=False, \
             header=False). {IF_A_LIST}"
        ),
    ))
}

/// Refuses a blank cell among the values: it may be a zero, and skipping it shifts the rest.
fn empty_cells(rows: &[&[Entry]]) -> Result<(), Remark> {
    let marks = |entry: &Entry| entry.gap.matches([',', ';']).count();
    let margin = marks(&rows[0][0]);
    for row in rows {
        let inner = |entry: &Entry| marks(entry) > 1 || entry.gap.contains("\t\t");
        if row[1..].iter().any(inner) || !row[0].listed && marks(&row[0]) != margin {
            return Err(Remark::new(row[0].line, EMPTY_CELL));
        }
    }
    Ok(())
}

/// A note, if the long values look as a spreadsheet leaves them: 15 digits, then zeros.
pub(super) fn rounded_by_a_spreadsheet(entries: &[Entry]) -> Option<Remark> {
    const KEPT: usize = 15;
    /// Honest values end in this many zeros, in all, once in a million files.
    const TELLING_ZEROS: usize = 6;
    let digits = |entry: &Entry<'_>| -> Option<(usize, usize)> {
        let text = split_sign(entry.text).1;
        let length = width(text).filter(|&length| length > KEPT)?;
        Some((length, text[..length].trim_end_matches('0').len()))
    };
    let long = || entries.iter().filter_map(digits);
    let zeros: usize = long().map(|(length, _)| length - KEPT).sum();
    let rounded = zeros >= TELLING_ZEROS && long().map(|(_, kept)| kept).max() == Some(KEPT);
    let first = entries.iter().find(|entry| digits(entry).is_some());
    first.filter(|_| rounded).map(|entry| {
        let text = "every long value is zero after its 15th digit, as when a spreadsheet has \
                    rounded it. If so, the result is not the one you want";
        Remark::new(entry.line, text)
    })
}
