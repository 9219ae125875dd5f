//! What a call of the program came to.

use std::process::Output;

use serde_json::Value;

/// The exit code and the two streams.
#[derive(Debug)]
pub struct Outcome {
    code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    /// Asserts success.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    /// Asserts success, and parses standard output.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeded().stdout).unwrap()
    }

    /// Asserts the exit code, no result, and one line of error that holds all the `phrases`.
    #[track_caller]
    pub fn failed(self, code: i32, phrases: &[&str]) {
        assert_eq!((self.code, &*self.stdout), (Some(code), ""), "{self:#?}");
        assert!(!self.stderr.contains("panicked"), "{self:#?}");
        let errors = self.stderr.lines();
        let errors: Vec<_> = errors.filter(|line| line.starts_with("error: ")).collect();
        let says_it = |error: &&str| phrases.iter().all(|phrase| error.contains(phrase));
        assert!(
            errors.last().is_some_and(says_it),
            "wanted {phrases:?} in {self:#?}"
        );
    }
}
