//! JUnit XML, which CI systems show as test results.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::io::escape::Escaped;

/// One test case: a file, a vector or an event.
pub(crate) struct Case {
    pub(crate) name: String,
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
    let suite_name = format!("evlog {command}");
    let mut suite = TestSuite::new(&*suite_name);
    for Case {
        name,
        verdict,
        details,
    } in cases
    {
        let (mut status, reason) = match verdict {
            Verdict::Passed => (TestCaseStatus::success(), None),
            Verdict::Failed(why) => (
                TestCaseStatus::non_success(NonSuccessKind::Failure),
                Some(why),
            ),
            Verdict::Errored(why) => (
                TestCaseStatus::non_success(NonSuccessKind::Error),
                Some(why),
            ),
            Verdict::Skipped(why) => (TestCaseStatus::skipped(), Some(why)),
        };
        if let Some(reason) = &reason {
            status
                .set_message(plain(reason))
                .set_description(plain(&details));
        }
        let mut case = TestCase::new(plain(&name), status);
        case.set_classname(&*suite_name);
        if reason.is_none() && !details.is_empty() {
            case.set_system_out(plain(&details));
        }
        suite.add_test_case(case);
    }
    let mut report = Report::new("evlog");
    report.add_test_suite(suite);
    Ok(report.to_string()?)
}

/// Text without colours, and without the characters that XML forbids.
fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    let lines: Vec<_> = text
        .lines()
        .map(|line| Escaped(line.as_bytes()).to_string())
        .collect();
    lines.join("\n")
}
