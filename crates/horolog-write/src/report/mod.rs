//! One HTML page with the verdicts of a check, in which its traces can be stepped through.
//!
//! The table of queries and the diagrams are written here. The scripts draw the traces from `data`.

mod data;

use crate::diagram::{self, Automata, inline_svg};
use crate::escape::markup;
use crate::trace::{Answer, Standing, Trace};

const STYLES: [&str; 4] = [
    diagram::STYLE,
    include_str!("style/page.css"),
    include_str!("style/automata.css"),
    include_str!("style/rows.css"),
];
/// They share one scope, and `main.js` starts the page.
const SCRIPTS: [&str; 9] = [
    include_str!("script/data.js"),
    include_str!("script/fraction.js"),
    include_str!("script/timeline.js"),
    include_str!("script/rows.js"),
    include_str!("script/steps.js"),
    include_str!("script/values.js"),
    include_str!("script/chart.js"),
    include_str!("script/automata.js"),
    include_str!("script/main.js"),
];
/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A row of the table of queries.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The verdict.
    pub answer: Answer,
    /// Its traces, each with a word for what it is, such as `witness`.
    pub traces: Vec<(&'static str, Trace)>,
}

/// The page about the `findings` on the model with this name.
pub fn report_html(model: &str, automata: &Automata<'_>, findings: &[Finding]) -> String {
    let mut numbers = 0..;
    let rows: String = findings.iter().map(|finding| row(finding, &mut numbers)).collect();
    let drawn = automata.diagrams.iter().filter(|_| !automata.is_net());
    let diagrams = drawn.enumerate().map(|(index, diagram)| {
        let picture = inline_svg(diagram).unwrap_or_else(|reason| {
            format!("<p class=\"undrawn\">Not drawn: {}.</p>", markup(&reason.to_string()))
        });
        format!("<template id=\"diagram-{index}\">{picture}</template>\n")
    });
    let traces = findings.iter().flat_map(|finding| &finding.traces).map(|(_, trace)| trace);
    // No `<` is left that could end the element or open a comment in it.
    let data = data::page(automata, traces).to_string().replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        policy = POLICY,
        model = markup(model),
        style = STYLES.concat(),
        tally = tally(findings),
        rows = rows,
        diagrams = diagrams.collect::<String>(),
        data = data,
        script = SCRIPTS.join("\n"),
    )
}

fn badge(answer: &Answer, text: &str) -> String {
    let class = match answer.standing {
        Standing::Passed => "passed",
        Standing::Failed | Standing::Broken => "failed",
        Standing::Undecided => "undecided",
    };
    format!("<span class=\"badge {class}\">{text}</span>")
}

/// How often each verdict occurs.
fn tally(findings: &[Finding]) -> String {
    let mut answers: Vec<_> = findings.iter().map(|finding| &finding.answer).collect();
    answers.sort_by_key(|answer| (answer.standing as u8, answer.verdict));
    let groups = answers.chunk_by(|a, b| a.verdict == b.verdict);
    groups.map(|group| badge(group[0], &format!("{} {}", group.len(), group[0].verdict))).collect()
}

/// `numbers` counts the traces of the whole page.
fn row(Finding { answer, traces }: &Finding, numbers: &mut impl Iterator<Item = usize>) -> String {
    let note = |class, text: &Option<String>| {
        text.iter().map(|text| format!("<div class=\"{class}\">{}</div>", markup(text))).collect()
    };
    let notes: [String; 2] = [note("detail", &answer.detail), note("warning", &answer.warning)];
    let buttons = traces.iter().zip(numbers).map(|((role, trace), number)| {
        let steps = trace.steps.iter().filter(|step| step.delay.is_none()).count();
        let plural = if steps == 1 { "" } else { "s" };
        format!("<button data-trace=\"{number}\">{role}, {steps} step{plural}</button>")
    });
    format!(
        "<tr><td>{}</td><td><code>{}</code>{}</td><td>{}</td><td>{:.3} s</td><td>{}</td></tr>\n",
        badge(answer, answer.verdict),
        markup(&answer.query),
        notes.concat(),
        answer.states,
        answer.seconds,
        buttons.collect::<String>(),
    )
}
