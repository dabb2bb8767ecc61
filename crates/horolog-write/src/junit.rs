//! Results in the JUnit XML that continuous integration services read.

use crate::escape::markup;
use crate::trace::{Answer, Standing};

/// One suite named after the `model`, with a test case for each answer. The text that comes with
/// an answer, such as its run, becomes the body of its failure or its output.
pub fn junit_xml(model: &str, answers: &[(Answer, String)]) -> String {
    let count = |standing| answers.iter().filter(|(one, _)| one.standing == standing).count();
    let totals = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3}\"",
        answers.len(),
        count(Standing::Failed),
        count(Standing::Broken),
        count(Standing::Undecided),
        answers.iter().fold(0.0, |sum, (answer, _)| sum + answer.seconds),
    );
    let model = markup(model);
    let cases: String = answers.iter().map(|(answer, text)| case(&model, answer, text)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"horolog\">\n  \
         <testsuite name=\"{model}\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn case(model: &str, answer: &Answer, text: &str) -> String {
    let Answer { query, verdict, seconds, .. } = answer;
    let message = match &answer.detail {
        Some(detail) => markup(&format!("{verdict}: {detail}")),
        None => markup(verdict),
    };
    // Some services show the body of an error and not its message.
    let cause = answer.detail.iter().filter(|_| answer.standing == Standing::Broken);
    let text = cause.map(|cause| format!("{cause}\n")).collect::<String>() + text;
    let (query, text) = (markup(query), markup(text.trim_end()));
    let warning = answer.warning.as_ref().map_or_else(String::new, |warning| {
        format!("\n      <system-err>warning: {}</system-err>", markup(warning))
    });
    let fault = |tag| format!("<{tag} type=\"{verdict}\" message=\"{message}\">{text}</{tag}>");
    let body = match answer.standing {
        Standing::Passed => format!("<system-out>{text}</system-out>"),
        Standing::Failed => fault("failure"),
        Standing::Broken => fault("error"),
        Standing::Undecided => format!("<skipped message=\"{message}\"/>"),
    };
    format!(
        "    <testcase classname=\"{model}\" name=\"{query}\" time=\"{seconds:.3}\">\n      \
         {body}{warning}\n    </testcase>\n"
    )
}
