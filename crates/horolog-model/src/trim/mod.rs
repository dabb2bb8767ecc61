//! Takes out of the state the meta variables and doubles that no run and no query depends on.

mod meta;
mod reals;

use std::borrow::Cow;

use crate::addresses::Addresses;
use crate::{CellKind, Expr, Network, Storage};

/// A network with the same runs, as far as `observed` can tell, and a smaller state. All ids keep
/// their meaning, and the cells that leave the state become [`Storage::Local`].
///
/// - A meta cell leaves if every step writes it before it reads it. A receiver may rely on what
///   all senders write, so a local cell must keep its value from one update of a step to the next.
/// - A real cell leaves if it cannot influence an integer, a clock, a channel or a condition that
///   matters. Assignments to it go too, with all in them that is [`Expr::Unsupported`].
///
/// `observed` are the outermost expressions of the queries. A model on which the analysis would
/// take long is left as it is.
pub fn trim<'n>(network: &'n Network, observed: &[&Expr]) -> Cow<'n, Network> {
    let has_reals = network.cells.iter().any(|cell| cell.kind == CellKind::Real);
    let has_meta = network.cells.iter().any(|cell| cell.storage == Storage::Meta);
    let mut trimmed = Cow::Borrowed(network);
    if !has_reals && !has_meta {
        return trimmed;
    }
    let addresses = Addresses::new(network, observed);
    if has_reals && let Some(sliced) = reals::slice(network, observed, &addresses) {
        trimmed = Cow::Owned(sliced);
    }
    if has_meta {
        for cell in meta::transient(&trimmed, observed, &addresses) {
            trimmed.to_mut().cells[cell].storage = Storage::Local;
        }
    }
    trimmed
}
