//! Pictures of models.

use horolog_model::pita::Query;
use horolog_polita::{Answer, Failure};

use crate::model::Content;
use crate::polynomial::polita_options;
use crate::watch::watched_task;
use crate::{Model, Observer, Options};

/// What to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drawing {
    /// As SVG, the cells of a `.pita` model with two variables, and where each state can be.
    Cells,
    /// As DOT, the minimal automaton of the untimed language of a `.pita` model.
    Language,
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot draw the model: {0}")]
pub struct NoPicture(pub String);

impl Model {
    /// The text of a picture, computed within the limits of `options`.
    pub fn draw(
        &self,
        drawing: Drawing,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<String, NoPicture> {
        let Content::Polynomial(document) = &self.content else {
            return Err(NoPicture("only `.pita` models have pictures".into()));
        };
        let automaton = &document.automaton;
        let picture = watched_task(options, observer, |budget| -> Result<_, Failure> {
            if drawing == Drawing::Cells {
                let picture = horolog_polita::picture(automaton, budget)?;
                return Ok(horolog_write::cells_svg(automaton, &picture));
            }
            let options = polita_options(options);
            match horolog_polita::check(automaton, &Query::Language, &options, budget).answer? {
                Answer::Language(language) => Ok(horolog_write::language_dot(&language)),
                _ => unreachable!("the query asks for the language"),
            }
        });
        picture.map_err(|failure| NoPicture(failure.to_string()))
    }
}
