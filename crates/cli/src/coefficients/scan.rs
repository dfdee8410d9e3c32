//! Finds the numbers in a text, and records what parts each from the one before.

use super::{Remark, number, quote};

/// What a spreadsheet writes for a failed formula. These are lost values, not comments.
const CELL_ERRORS: [&str; 8] =
    ["#N/A", "#NUM!", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NULL!", "#SPILL!"];

/// Words that stand for a lost value, and so are never a title.
const NON_VALUES: [&str; 9] =
    ["nan", "na", "n/a", "inf", "infinity", "none", "null", "true", "false"];

pub(super) const EMPTY_CELL: &str =
    "a cell among the values is empty. Write 0 there, or remove the cell";

/// One number, not yet parsed.
pub(super) struct Entry<'a> {
    pub text: &'a str,
    pub line: usize,
    /// Everything between it and the entry before it, or the start of its line.
    pub gap: &'a str,
    /// Whether it is inside brackets.
    pub listed: bool,
}

/// The numbers of a file, and the lines skipped above them.
#[derive(Default)]
pub(super) struct Scan<'a> {
    pub entries: Vec<Entry<'a>>,
    pub titles: Vec<(usize, &'a str)>,
}

/// A bracket that is still open.
struct Open {
    closer: char,
    line: usize,
    /// The number of entries before it.
    start: usize,
    /// Whether it follows a name, as in `array(` or `np.int64(`.
    call: bool,
}

#[derive(Default)]
struct Scanner<'a> {
    found: Scan<'a>,
    open: Vec<Open>,
    /// The entries of the last bracket that closed on more than one.
    list: Option<std::ops::Range<usize>>,
    /// An entry alone in round brackets, which in a spreadsheet is negative.
    parenthesised: Option<usize>,
}

pub(super) fn scan(text: &str) -> Result<Scan<'_>, Remark> {
    let mut scanner = Scanner::default();
    for (line, content) in (1..).zip(text.lines()) {
        let content = strip_comment(line, content)?;
        // How CSV writers mark a lost value in a table of one column.
        if content == "\"\"" && !scanner.found.entries.is_empty() {
            return Err(Remark::new(line, EMPTY_CELL));
        }
        if scanner.found.entries.is_empty() && is_title(line, content)? {
            scanner.found.titles.push((line, content.trim()));
        } else {
            scanner.line(line, content)?;
        }
    }
    scanner.finish()
}

fn strip_comment(line: usize, content: &str) -> Result<&str, Remark> {
    let (code, comment) = content.split_at(content.find('#').unwrap_or(content.len()));
    match CELL_ERRORS.iter().find(|error| comment.starts_with(**error)) {
        Some(error) => Err(Remark::new(
            line,
            format!("`{error}` is a spreadsheet's error, not a value. Mend that cell"),
        )),
        None => Ok(code),
    }
}

pub(super) fn is_quote(c: char) -> bool {
    "\"'‘’“”".contains(c)
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || is_quote(c) || ",;[](){}=\u{feff}".contains(c)
}

/// The length of the word that starts `rest`. An apostrophe or a no-break space between digits
/// groups them, so it stays in the word.
fn word_length(rest: &str) -> usize {
    let groups_digits = |at: usize, c: char| {
        "'’\u{a0}\u{2009}\u{202f}".contains(c)
            && rest[..at].ends_with(|c: char| c.is_ascii_digit())
            && rest[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_digit())
    };
    (rest.char_indices())
        .find(|&(at, c)| !c.is_ascii_digit() && is_punctuation(c) && !groups_digits(at, c))
        .map_or(rest.len(), |(at, _)| at)
}

/// The length of a name that introduces a list at the start of `rest`: `array` before `(`,
/// `a =` before `[` or a call, or `a":` in JSON.
fn name_length(rest: &str) -> Option<usize> {
    if !rest.starts_with(|c: char| c.is_alphabetic()) {
        return None;
    }
    let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
    if let Some(argument) = after.strip_prefix('(') {
        let is_data = !argument.starts_with(char::is_alphabetic);
        return is_data.then_some(rest.len() - after.len());
    }
    let sign = after.trim_start_matches(is_quote).trim_start();
    let value = sign.strip_prefix(['=', ':'])?.trim_start();
    let is_list = value.starts_with(['[', '(', '{'])
        || (!value.contains(['=', ':']) || value.contains("dtype=")) && value.contains("([");
    is_list.then_some(rest.len() - value.len())
}

/// The length of an argument that NumPy prints after an array: `dtype=uint64` or `shape=(9,)`.
fn keyword_length(rest: &str) -> Option<usize> {
    if rest.starts_with("shape=(") {
        return rest.find(')').map(|at| at + 1);
    }
    let value = rest.strip_prefix("dtype=")?;
    Some(rest.len() - value.len() + word_length(value))
}

/// Whether a line above the first number is prose. One that ends in a run of numbers is refused,
/// since skipping it could drop coefficients.
fn is_title(line: usize, content: &str) -> Result<bool, Remark> {
    let start = content.trim_start_matches(is_punctuation);
    let first = &start[..word_length(start)];
    let (_, unsigned) = number::split_sign(first);
    let is_rule = first.len() > 2 && first.chars().all(|c| "-*_~".contains(c));
    let is_word = first.starts_with(char::is_alphabetic) || matches!(first, "//" | "%");
    let is_lost = NON_VALUES.iter().any(|v| unsigned.eq_ignore_ascii_case(v));
    if !(is_word || is_rule) || is_lost || name_length(start).is_some() {
        return Ok(false);
    }
    let words = content.rsplit(is_punctuation).filter(|w| !w.is_empty());
    if words.take_while(|w| number::parse(w).is_ok()).count() > 1 {
        let label = quote(first);
        return Err(Remark::new(
            line,
            format!(
                "{label} stands before numbers, which could be coefficients or part of a title. \
                 Remove the words, or start the line with #"
            ),
        ));
    }
    Ok(true)
}

impl<'a> Scanner<'a> {
    fn line(&mut self, line: usize, content: &'a str) -> Result<(), Remark> {
        let (mut at, mut gap_start, mut call) = (0, 0, false);
        while let Some(c) = content[at..].chars().next() {
            let rest = &content[at..];
            let follows_name = std::mem::take(&mut call);
            at += if is_punctuation(c) {
                self.punctuation(line, c, follows_name)?;
                c.len_utf8()
            } else if let Some(length) = keyword_length(rest) {
                length
            } else if let Some(length) = name_length(rest).filter(|&n| self.may_name(&rest[..n])) {
                call = true;
                length
            } else {
                let text = &rest[..word_length(rest)];
                self.found.entries.push(Entry {
                    text,
                    line,
                    gap: &content[gap_start..at],
                    listed: !self.open.is_empty(),
                });
                gap_start = at + text.len();
                text.len()
            };
        }
        Ok(())
    }

    /// The list may have any name. A value may only be wrapped in an integer type, since another
    /// function would change it.
    fn may_name(&self, name: &str) -> bool {
        let bare = name.rsplit('.').next().unwrap_or(name);
        let kind = bare.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_type = ["array", "tensor", "int", "uint", "float", "mpz", "Integer"].contains(&kind);
        is_type || self.found.entries.is_empty() && name.contains(['=', ':'])
    }

    fn punctuation(&mut self, line: usize, c: char, call: bool) -> Result<(), Remark> {
        let start = self.found.entries.len();
        let closer = match c {
            '[' => ']',
            '(' => ')',
            '{' => '}',
            ']' | ')' | '}' => return self.close(line, c),
            _ => return Ok(()),
        };
        self.open.push(Open { closer, line, start, call });
        Ok(())
    }

    fn close(&mut self, line: usize, closer: char) -> Result<(), Remark> {
        let Some(open) = self.open.pop().filter(|open| open.closer == closer) else {
            return Err(Remark::new(line, format!("`{closer}` closes no bracket")));
        };
        let held = open.start..self.found.entries.len();
        if held.len() == 1 && closer == ')' && !open.call {
            self.parenthesised.get_or_insert(held.start);
        }
        if held.len() > 1 && *self.list.get_or_insert(held.clone()) != held {
            return Err(Remark::new(
                open.line,
                "this is a second list, or a row of a matrix. A file holds one flat list",
            ));
        }
        Ok(())
    }

    fn finish(self) -> Result<Scan<'a>, Remark> {
        let Scan { entries, titles } = &self.found;
        if let Some(open) = self.open.last() {
            let cause =
                format!("no `{}` closes this bracket: the file may be cut short", open.closer);
            return Err(Remark::new(open.line, cause));
        }
        if let Some(entry) = self.parenthesised.filter(|_| entries.len() > 1) {
            let Entry { text, line, .. } = entries[entry];
            let shown = quote(&format!("({text})"));
            let cause = format!("{shown} may be a spreadsheet's negative number. Use a minus sign");
            return Err(Remark::new(line, cause));
        }
        match (entries.is_empty(), titles.first()) {
            (false, _) => Ok(self.found),
            (true, None) => Err(Remark::new(1, "the file holds no coefficients")),
            (true, Some(&(line, title))) => Err(Remark::new(
                line,
                format!("the file holds no coefficients, only text such as {}", quote(title)),
            )),
        }
    }
}
