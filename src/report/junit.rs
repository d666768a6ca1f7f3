//! JUnit XML, which CI systems show as test results.

use anyhow::Result;
use quick_junit::NonSuccessKind::{Error, Failure};
use quick_junit::{TestCase, TestCaseStatus, TestSuite};

use crate::io::escape::Escaped;

/// One test case: a file, a vector or an event.
pub(crate) struct Case {
    pub(crate) name: String,
    /// CI systems show the cases of one group together, as a class.
    pub(crate) group: Option<String>,
    pub(crate) verdict: Verdict,
    /// The report for a person. Colours are removed.
    pub(crate) details: String,
}

/// How a case went, with a one-line reason unless it passed.
pub(crate) enum Verdict {
    Passed,
    Failed(String),
    /// The case could not be run.
    Errored(String),
    Skipped(String),
}

/// One suite, named after the `command` that ran it.
pub(crate) fn suite(command: &str, cases: impl IntoIterator<Item = Case>) -> Result<String> {
    let name = format!("evlog {command}");
    let mut suite = TestSuite::new(&*name);
    suite.add_test_cases(cases.into_iter().map(|case| test_case(&name, &case)));
    let mut report = quick_junit::Report::new("evlog");
    Ok(report.add_test_suite(suite).to_string()?)
}

fn test_case(suite: &str, case: &Case) -> TestCase {
    let (status, reason) = match &case.verdict {
        Verdict::Passed => (TestCaseStatus::success(), None),
        Verdict::Failed(why) => (TestCaseStatus::non_success(Failure), Some(why)),
        Verdict::Errored(why) => (TestCaseStatus::non_success(Error), Some(why)),
        Verdict::Skipped(why) => (TestCaseStatus::skipped(), Some(why)),
    };
    let mut test = TestCase::new(plain(&case.name), status);
    test.set_classname(match &case.group {
        Some(group) => format!("{suite}.{}", plain(group)),
        None => suite.into(),
    });
    if let Some(reason) = reason {
        test.status.set_message(plain(reason));
        test.status.set_description(plain(&case.details));
    } else if !case.details.is_empty() {
        test.set_system_out(plain(&case.details));
    }
    test
}

/// Text without colours, and without the characters that XML forbids.
fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    let escaped = |line: &str| Escaped(line.as_bytes()).to_string();
    Vec::from_iter(text.lines().map(escaped)).join("\n")
}
