//! What a run found.

use std::fmt;

/// The outcome of every check on one device. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use = "a report does not panic: ask whether it passed"]
pub struct Report {
    /// The device's name.
    pub device: String,
    /// The seed that repeats the run.
    pub seed: u64,
    /// One for each check, in the order they ran.
    pub outcomes: Vec<Outcome>,
}

/// The outcome of one check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The operation.
    pub check: &'static str,
    /// How many cases agreed with the reference.
    pub cases: usize,
    /// The largest degree among them.
    pub max_degree: usize,
    /// The first case that did not, made as small as it would go.
    pub failure: Option<String>,
}

impl Report {
    /// Whether checks ran, and none failed.
    pub fn passed(&self) -> bool {
        !self.outcomes.is_empty() && self.failures().next().is_none()
    }

    /// The checks that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Outcome> {
        (self.outcomes.iter()).filter(|outcome| outcome.failure.is_some())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (check, cases, degree) = (self.check, self.cases, self.max_degree);
        match &self.failure {
            None => write!(f, "ok    {check:<22}{cases:>5} cases, up to n = {degree}"),
            Some(failure) => write!(f, "FAIL  {check:<22}{failure}"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outcome in &self.outcomes {
            writeln!(f, "{outcome}")?;
        }
        let (device, seed, checks) = (&self.device, self.seed, self.outcomes.len());
        let passed = checks - self.failures().count();
        write!(f, "{device}: {passed} of {checks} checks passed, with seed {seed}")
    }
}
