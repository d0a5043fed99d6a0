//! Finds the errors in a driver's build log.

use crate::{BuildProblem, Error};
use regex::Regex;
use std::sync::LazyLock;

/// Clang writes `file:3:7: error: text`, PoCL `error: file:3:7: text`, and NVIDIA also `file(3): error: text`.
static PROBLEM: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"[:(](?<line>\d+)(?::(?<column>\d+))?\)?(?: <[^>]*>)?";
    Regex::new(&format!(r"^(?<before>error: )?.*?{place}: (?<after>(?:fatal )?error: )?(?<message>.*)$"))
        .expect("the pattern is valid")
});

pub(super) fn error(log: String) -> Error {
    let problems = log.lines().filter_map(problem).collect();
    Error::Build { log, problems }
}

fn problem(line: &str) -> Option<BuildProblem> {
    let found = PROBLEM.captures(line)?;
    found.name("before").or(found.name("after"))?;
    let column = found.name("column").and_then(|column| column.as_str().parse().ok());
    Some(BuildProblem { line: found["line"].parse().ok()?, column, message: found["message"].to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_logs_give_their_errors_and_not_their_warnings() {
        let log = "<kernel>:3:7: error: one\nerror: /tmp/a.cl:4:8: two\n<kernel>:5:1: warning: no\nk(6): error: three";
        let Error::Build { problems, .. } = error(log.into()) else { panic!("not a build error") };
        let found: Vec<_> = problems.iter().map(|one| (one.line, one.column, one.message.as_str())).collect();
        assert_eq!(found, [(3, Some(7), "one"), (4, Some(8), "two"), (6, None, "three")]);
    }
}
