//! A fingerprint of what was read, which ignores where in the text it stood.

use std::fmt::{self, Debug, Write};
use std::hash::{DefaultHasher, Hasher};

/// A hash of the `Debug` forms of some values, without their spans.
#[derive(Debug, PartialEq)]
pub struct Meaning(u64);

impl Meaning {
    pub fn of(value: &impl Debug) -> Self {
        let mut meaning = Self(0);
        meaning.add(value);
        meaning
    }

    pub fn add(&mut self, value: &impl Debug) {
        let mut sink = Sink { hasher: DefaultHasher::new(), in_span: false, room: ROOM };
        sink.hasher.write_u64(self.0);
        // An error only says that the room is used up.
        _ = write!(sink, "{value:?}");
        self.0 = sink.hasher.finish();
    }
}

/// A short text can expand to a huge model, of which the start is enough.
const ROOM: usize = 20_000;

struct Sink {
    hasher: DefaultHasher,
    in_span: bool,
    /// How many more pieces are hashed.
    room: usize,
}

impl Write for Sink {
    /// A derived `Debug` writes a type's name and its closing brace as pieces of their own.
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.in_span || piece == "Span" {
            self.in_span = piece != " }";
        } else {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.hasher.write(piece.as_bytes());
        }
        Ok(())
    }
}
