//! Samples, from CSV as people and programs write it.

use anyhow::{Context, Result, bail, ensure};

use crate::task::{GROUPS, Task};

/// The level of each feature, unless it is missing.
pub type Sample = Vec<Option<u8>>;

const MISSING: [&str; 9] = ["", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "?"];

struct Row {
    line: usize,
    cells: Vec<String>,
}

pub fn parse(text: &str, task: &Task, numbered_header: Option<bool>) -> Result<Vec<Sample>> {
    ensure!(!text.contains('\0'), "this is not text: save the samples as CSV");
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // The delimiter that gives most rows enough cells, then the one that gives most numbers.
    let fit = |rows: &Vec<Row>| {
        let cells = || rows.iter().flat_map(|row| row.cells.iter().take(task.features));
        (cells().count(), cells().filter_map(|cell| number(cell)).count())
    };
    let splits = (*b" |\t;,").map(|delimiter| split(&text, delimiter));
    let mut rows = splits
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .max_by_key(fit)
        .unwrap_or_default();
    let is_empty = |row: &Row| row.cells.iter().all(String::is_empty);
    // A spreadsheet writes an empty row just as pandas writes a sample with every value missing.
    if let Some(row) = rows.iter().find(|row| is_empty(row) && row.cells.len() >= task.features) {
        eprintln!(
            "note: rows of empty cells, as on line {}, get no class: write NaN in one that is a sample",
            row.line
        );
    }
    rows.retain(|row| !is_empty(row));

    let mut start =
        rows.iter().position(|row| !row.is_comment() && !row.is_words()).unwrap_or(rows.len());
    if rows.get(start).map_or(Ok(false), |row| row.is_numbered_header(task, numbered_header))? {
        start += 1;
    }
    let (above, rows) = rows.split_at(start);
    let header =
        above.iter().rev().find(|row| row.cells.len() >= task.features && row.can_be_header(task));
    if let Some(last) = above.last() {
        eprintln!("note: the samples start after line {}", last.line);
    }
    let (columns, width) = match header {
        Some(header) => header.columns(task).with_context(|| format!("line {}", header.line))?,
        None => ((0..task.features).collect(), task.features),
    };

    let is_sample =
        |row: &&Row| !row.is_comment() && header.is_none_or(|header| header.cells != row.cells);
    let sample =
        |row: &Row| row.sample(&columns, width, task).with_context(|| format!("line {}", row.line));
    let samples = rows.iter().filter(is_sample).map(sample).collect::<Result<Vec<_>>>()?;
    ensure!(
        !samples.is_empty(),
        "there are no samples: give a row of {} integers for each",
        task.features
    );
    Ok(samples)
}

fn split(text: &str, delimiter: u8) -> Result<Vec<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record?;
        let start = record.position().context("a row has no position")?;
        let blank =
            text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
        let cells = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        let cells = cells.map(|cell| cell.trim().trim_matches(['"', '\'', '\u{1a}']).to_owned());
        Ok(Row { line: start.line() as usize + blank.count(), cells: cells.collect() })
    };
    reader.into_records().map(row).collect()
}

/// A number, or NaN if it is missing. A comma before three digits may part thousands, so is not read.
fn number(cell: &str) -> Option<f64> {
    let cell = cell.to_lowercase().replace('−', "-");
    match cell.as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ if MISSING.contains(&cell.as_str()) => Some(f64::NAN),
        _ if cell.split_once(',').is_some_and(|(_, places)| places.len() == 3) => None,
        _ => cell.replace(',', ".").parse().ok(),
    }
}

/// A column's name, without what spreadsheets and people change in it.
fn plain(name: &str) -> String {
    name.trim_start_matches('#').trim().to_lowercase().replace(' ', "_")
}

impl Row {
    fn is_comment(&self) -> bool {
        self.cells[0].starts_with('#') && number(&self.cells[0]).is_none()
    }

    /// A title or a header. A row with a number in it is a sample, so that a typo loses none.
    fn is_words(&self) -> bool {
        let numbers = || self.cells.iter().map(|cell| number(cell));
        numbers().any(|number| number.is_none()) && numbers().flatten().all(f64::is_nan)
    }

    /// A comment is a header only if it names a feature, and a title, padded or not, is none.
    fn can_be_header(&self, task: &Task) -> bool {
        let is_feature = |cell: &String| task.names.iter().any(|name| plain(name) == plain(cell));
        let filled = self.cells.iter().filter(|cell| !cell.is_empty()).count();
        self.cells.iter().any(is_feature) || !self.is_comment() && filled >= task.features
    }

    /// Whether this is the header that pandas gives to columns without names.
    fn is_numbered_header(&self, task: &Task, told: Option<bool>) -> Result<bool> {
        let indexed = self.cells[0].is_empty();
        let cells = &self.cells[usize::from(indexed)..];
        if !cells.iter().cloned().eq((0..task.features).map(|column| column.to_string())) {
            return Ok(false);
        }
        let could_be_sample = !indexed && cells.iter().all(|cell| level(cell, task).is_ok());
        match told {
            None if could_be_sample => bail!(
                "line {} counts from 0, and may be a header or a sample: give --numbered-header true or false",
                self.line
            ),
            told => Ok(told.unwrap_or(true)),
        }
    }

    /// The column of each feature under this header, and the number of columns.
    fn columns(&self, task: &Task) -> Result<(Vec<usize>, usize)> {
        let cells = Vec::from_iter(self.cells.iter().map(|cell| plain(cell)));
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let find = |name: &String| {
            let exact = Vec::from_iter((0..width).filter(|&column| self.cells[column] == *name));
            let alike = Vec::from_iter((0..width).filter(|&column| cells[column] == plain(name)));
            match (&exact[..], &alike[..]) {
                ([column], _) | (_, [column]) => Ok(*column),
                (_, []) => bail!(
                    "no column is named {name:?}, which the model needs: rename one, or remove the header"
                ),
                _ => bail!("several columns are named {name:?}: keep one"),
            }
        };
        // Numbers name nothing, unless the model has them for names too.
        let all_numbers = |names: &[String]| names.iter().all(|name| number(name).is_some());
        if !task.names.is_empty() && (!all_numbers(&cells) || all_numbers(&task.names)) {
            return Ok((task.names.iter().map(find).collect::<Result<_>>()?, width));
        }
        // XGBoost's own names, or else the columns in order. An index column has no name.
        let by_name = (0..task.features).map(|feature| find(&format!("f{feature}"))).collect();
        let named = Vec::from_iter((0..width).filter(|&column| !cells[column].is_empty()));
        let columns = Result::<Vec<_>>::unwrap_or(by_name, named);
        ensure!(
            columns.len() == task.features,
            "there are {} columns, and the model has {} features without names: leave out the label and any other column",
            columns.len(),
            task.features
        );
        Ok((columns, width))
    }

    fn sample(&self, columns: &[usize], width: usize, task: &Task) -> Result<Sample> {
        ensure!(
            self.cells.get(width..).is_some_and(|rest| rest.iter().all(String::is_empty)),
            "there are {} cells, and there must be {width}",
            self.cells.len()
        );
        let cell = |&column: &usize| {
            level(&self.cells[column], task).with_context(|| format!("column {}", column + 1))
        };
        columns.iter().map(cell).collect()
    }
}

fn level(cell: &str, task: &Task) -> Result<Option<u8>> {
    let value = number(cell)
        .with_context(|| format!("{cell:?} is not a number: leave a missing value empty"))?;
    let level = (0..GROUPS as u8).find(|&level| f64::from(task.value(level)) == value);
    ensure!(
        level.is_some() || value.is_nan(),
        "{cell} is not an integer from {} to {}: quantise each feature to 32 levels before training, or \
         give the server's --lowest",
        task.value(0),
        task.value(GROUPS as u8 - 1)
    );
    Ok(level)
}
