//! Test results as JUnit XML, which CI systems read.

use std::fmt::Write;
use std::time::Duration;

/// How one scenario went.
pub struct Case {
    pub name: String,
    pub time: Duration,
    /// Empty if it passed. Each begins with a one-line summary.
    pub failures: Vec<String>,
}

pub fn render(cases: &[Case]) -> String {
    let failed = cases.iter().filter(|case| !case.failures.is_empty()).count();
    let time = cases.iter().map(|case| case.time).sum::<Duration>().as_secs_f64();
    let totals =
        format!(r#"name="roost" tests="{}" failures="{failed}" time="{time:.3}""#, cases.len());
    let mut body = String::new();
    for Case { name, time, failures } in cases {
        let (name, time) = (escape(name), time.as_secs_f64());
        let failure = failures.first().and_then(|first| first.lines().next()).map(|summary| {
            format!(
                r#"<failure message="{}">{}</failure>"#,
                escape(summary),
                escape(&failures.join("\n\n"))
            )
        });
        let failure = failure.unwrap_or_default();
        let _ = writeln!(
            body,
            r#"    <testcase classname="roost" name="{name}" time="{time:.3}">{failure}</testcase>"#
        );
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites {totals}>\n  <testsuite {totals}>\n{body}  </testsuite>\n</testsuites>\n"
    )
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            // XML 1.0 cannot hold these in any form.
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                escaped.extend(c.escape_default())
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
