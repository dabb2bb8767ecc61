//! The file: a line of JSON with the claim, and then a compressed stream of records.

use std::io::{self, BufRead, Read, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use serde::{Deserialize, Serialize};

use super::bound::ClockBounds;
use super::fault::{Fault, Result, rejected};
use super::model::EdgeRef;
use super::symmetry::Symmetries;
use crate::file::{Envelope, damaged};

/// The most bytes of the first line, and of one record.
const MAX_BYTES: u32 = 1 << 30;

/// The answer that a file claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "values", rename_all = "lowercase")]
pub enum Answer {
    /// The query holds.
    Satisfied,
    /// It does not.
    Violated,
    /// The value of each expression, as the user sees it.
    Computed(Vec<String>),
}

/// Whether runs with infinitely many steps in a finite time count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zeno {
    /// They do.
    Include,
    /// They do not.
    Exclude,
}

/// What a file claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The query, as text.
    pub query: String,
    /// Whether it is the model's own query with this text, which is in the syntax of its format.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stored: bool,
    /// Its answer.
    #[serde(flatten)]
    pub answer: Answer,
    /// Which runs count, where that is not left to the kind of the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zeno: Option<Zeno>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Network,
}

#[derive(Serialize, Deserialize)]
struct FirstLine {
    #[serde(flatten)]
    envelope: Envelope,
    kind: Kind,
    #[serde(flatten)]
    statement: Statement,
}

/// A delay and the step after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStep {
    /// `None` stands for every delay that is possible.
    pub delay: Option<i64>,
    /// In the order of their updates.
    pub edges: Vec<EdgeRef>,
}

/// Steps of a run that can be repeated for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// Their positions.
    pub steps: std::ops::Range<usize>,
    /// The least time that each round takes.
    pub pace: i64,
}

/// A run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its times are whole multiples of 1 over this.
    pub scale: i64,
    /// Each process's first location.
    pub start: Vec<usize>,
    /// Its steps.
    pub steps: Vec<RunStep>,
    /// The delay after the last step.
    pub wait: Option<i64>,
    /// The part that repeats.
    pub cycle: Option<Cycle>,
}

/// Where a cell lies in a key: its value is `zero` plus so many bits of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Which word.
    pub word: usize,
    /// The position of the lowest bit.
    pub shift: u32,
    /// The number of bits.
    pub bits: u32,
    /// The least value.
    pub zero: i64,
}

/// The opening of an invariant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// Cells with their fields. Any other cell has its initial value in every state.
    pub fields: Vec<(usize, Field)>,
    /// The length of a key.
    pub key_words: usize,
    /// The time between two ticks of the extra clock.
    pub period: i64,
}

/// The clock bounds of some discrete states. Clocks have their numbers in the model, from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameRecord {
    /// The clocks that zones are over, rising.
    pub clocks: Vec<(usize, ClockBounds)>,
    /// Diagonal constraints: two rising clocks, and the code of a bound on their difference.
    pub cuts: Vec<(usize, usize, i64)>,
}

/// Symbolic states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nodes {
    /// Their keys, one after the other.
    pub keys: Vec<u64>,
    /// Their frames.
    pub frames: Vec<u32>,
    /// Their zones.
    pub zones: Vec<u32>,
    /// Their numbers, if the invariant is a numbered one.
    pub numbers: Vec<u64>,
}

/// One part of a proof. Frames and zones are numbered from 0 within their invariant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    /// The end of the file.
    End,
    /// A run.
    Run(Run),
    /// An invariant, which the next frames, zones and nodes belong to.
    Invariant(Opening),
    /// A frame.
    Frame(FrameRecord),
    /// The codes of a square matrix, over the clocks of any frame; none for the empty zone.
    Zone(Vec<i64>),
    /// Nodes.
    Nodes(Nodes),
    /// The symmetries of the invariants that follow, up to the next question.
    Symmetries(Symmetries),
}

/// Most numbers take one byte, and to call a routine that copies it would take longer than all else.
struct Bytewise<'b>(&'b mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Bytewise<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Writes a file.
pub struct Writer<W: Write> {
    stream: FrameEncoder<W>,
    buffer: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Starts a file about the model with this text.
    pub fn new(mut sink: W, model: &str, statement: Statement) -> io::Result<Self> {
        let line = FirstLine { envelope: Envelope::new(model), kind: Kind::Network, statement };
        sink.write_all((serde_json::to_string(&line)? + "\n").as_bytes())?;
        let info = FrameInfo::new().block_size(BlockSize::Max64KB).block_checksums(true);
        Ok(Self { stream: FrameEncoder::with_frame_info(info, sink), buffer: Vec::new() })
    }

    /// Appends a record.
    pub fn put(&mut self, record: &Record) -> io::Result<()> {
        self.buffer.clear();
        postcard::serialize_with_flavor(record, Bytewise(&mut self.buffer))
            .map_err(io::Error::other)?;
        let length = u32::try_from(self.buffer.len()).ok().filter(|&length| length <= MAX_BYTES);
        let length = length.ok_or_else(|| io::Error::other("a record is larger than 1 GiB"))?;
        self.stream.write_all(&length.to_le_bytes())?;
        self.stream.write_all(&self.buffer)
    }

    /// Ends the file. Without this, it is one that has been cut off.
    pub fn finish(mut self) -> io::Result<()> {
        self.put(&Record::End)?;
        self.stream.finish()?.flush()
    }
}

/// Reads a file.
pub struct Reader<R: Read> {
    stream: FrameDecoder<R>,
    buffer: Vec<u8>,
}

fn unreadable(error: impl std::fmt::Display) -> Box<Fault> {
    rejected(damaged(error).0)
}

impl<R: BufRead> Reader<R> {
    /// Opens a file that is to be about the model with this text.
    pub fn open(mut source: R, model: &str) -> Result<(Self, Statement)> {
        let mut buffer = Vec::new();
        source
            .by_ref()
            .take(MAX_BYTES.into())
            .read_until(b'\n', &mut buffer)
            .map_err(unreadable)?;
        let line: FirstLine = Envelope::open(&buffer, model).map_err(|why| rejected(why.0))?;
        Ok((Self { stream: FrameDecoder::new(source), buffer }, line.statement))
    }

    /// So many bytes. Room is made only for those that are really there.
    fn bytes(&mut self, count: u32) -> Result<&[u8]> {
        self.buffer.clear();
        let mut part = self.stream.by_ref().take(count.min(MAX_BYTES).into());
        match part.read_to_end(&mut self.buffer) {
            Ok(read) if read == count as usize => Ok(&self.buffer),
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(unreadable(error)),
            _ => Err(unreadable("it is cut off")),
        }
    }

    /// The next record.
    pub fn record(&mut self) -> Result<Record> {
        let length = u32::from_le_bytes(self.bytes(4)?.try_into().expect("there are four"));
        let record = postcard::from_bytes(self.bytes(length)?).map_err(unreadable)?;
        if matches!(record, Record::End) {
            // The frame's own end, which is four zeros, has to be all that is left.
            let mut rest = Vec::new();
            self.stream.get_mut().take(5).read_to_end(&mut rest).map_err(unreadable)?;
            if rest != [0; 4] {
                return Err(unreadable("it is cut off, or goes on after its end"));
            }
        }
        Ok(record)
    }
}
