//! Models and results as pictures and in other formats. The crate knows nothing of searches.

mod cells;
mod convert;
mod diagram;
mod escape;
mod junit;
mod language;
mod munta_certificate;
mod report;
mod trace;
mod verifyta;
mod xtr;

pub use cells::cells_svg;
pub use convert::{Converted, Facts, Question, Target, convert, with_observer, xta_queries};
pub use diagram::{Automata, Diagram, TooLarge, diagrams_dot, diagrams_svg};
pub use junit::junit_xml;
pub use language::language_dot;
pub use munta_certificate::{MuntaCertificate, munta_renaming};
pub use report::{Finding, report_html};
pub use trace::{Answer, Delay, Move, Sequel, Standing, Step, Trace, Value, ValueKind};
pub use verifyta::{trace_verifyta, trace_verifyta_symbolic, trace_verifyta_xml, xtr_legend};
pub use xtr::{NoXtr, XtrVersion, trace_xtr};
