//! Why a command stopped, and the exit status that says so.

use std::process::ExitCode;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// Bad input, or a fault. Exits with 1.
    Error(String),
    /// Arguments that cannot go together. Exits with 2.
    Usage(String),
    /// Whoever read the output has seen enough. Exits with 0, in silence.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Error(message.into())
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Error(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        crate::output::to_stderr(format_args!("error: {message}\n"));
        ExitCode::from(status)
    }
}

impl From<ringmill::Error> for Failure {
    fn from(error: ringmill::Error) -> Self {
        Self::new(error.to_string())
    }
}
