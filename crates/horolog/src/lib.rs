//! A model checker for real-time systems.
//!
//! Load a [`Model`], [`check`](Model::check) some queries, and read their [`Outcome`]s:
//!
//! ```
//! use horolog::{Format, Model, Options, Verdict};
//!
//! let text = "
//!     system:kettle
//!     event:boil
//!     clock:1:x
//!     process:Kettle
//!     location:Kettle:heating{initial: : invariant: x <= 5}
//!     location:Kettle:hot{urgent:}
//!     edge:Kettle:heating:hot:boil{provided: x > 3}
//! ";
//! let model = Model::parse("kettle.tck", text, Format::Tchecker)?;
//! let outcomes = model.check(["E<> Kettle.hot", "inf{Kettle.hot}: x"], &Options::default());
//!
//! assert_eq!(outcomes[0].verdict, Verdict::Satisfied);
//! assert_eq!(outcomes[0].run.as_ref().unwrap().last.clocks[0].value, "4");
//! assert_eq!(outcomes[1].verdict, Verdict::Computed(vec![">3".into()]));
//! # Ok::<(), horolog::Error>(())
//! ```
//!
//! [`Queries`] takes queries from files and from the model too, and reports progress to an
//! [`Observer`]. [`Options`] holds the limits and a [`Cancel`] handle.

mod convert;
mod draw;
mod evidence;
mod lint;
mod message;
mod model;
mod model_text;
mod munta;
mod options;
mod outcome;
pub mod pita;
mod polynomial;
mod queries;
mod report;
mod simulation;
mod temporal;
mod verify;
mod watch;

pub use convert::Conversion;
pub use draw::{Drawing, Medium, NoPicture};
pub use evidence::{Confirmation, EvidenceFile};
pub use horolog_read::did_you_mean;
pub use horolog_search::{Emptiness, SearchOrder, Stats};
pub use horolog_timed::{
    Assignment, Choice, Decompose, Divergence, Ending, Lint, Move, Reduction, Reductions, Run,
    RunStep, Simulator, Snapshot, Time, Trace, Usage, Warning, Window, Zeno,
};
pub use horolog_write::{NoXtr, Target, XtrVersion};
pub use lint::{Flaw, Lints};
pub use message::{Error, Message};
pub use model::{Format, Model, read_text};
pub use model_text::ModelText;
pub use munta::{MuntaClaim, MuntaEvidence};
pub use options::{Cancel, Options};
pub use outcome::{Outcome, Verdict};
pub use queries::Queries;
pub use simulation::Simulation;
pub use temporal::{Notation, Untranslated, translate};
pub use verify::Verification;
pub use watch::{Observer, Progress};
