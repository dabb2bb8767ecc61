//! The bytes of a file: a line of JSON with the claim, and then a compressed stream of records.

use std::io::{self, BufRead, Read, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, Result, rejected};
use super::record::{Record, Run, RunStep, Statement};
use crate::file::{Envelope, damaged};

/// The most bytes of the first line, and of one record.
const MAX_BYTES: u32 = 1 << 30;
/// The bytes of a record that are unpacked on trust.
const FIRST_PART: usize = 1 << 20;
/// The number that a [`Record::Run`] starts with.
const RUN: u8 = 1;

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

    /// Makes the buffer so long. Room is made only for the bytes that are really there.
    fn fill(&mut self, length: usize) -> Result<()> {
        let mut part = self.stream.by_ref().take((length - self.buffer.len()) as u64);
        match part.read_to_end(&mut self.buffer) {
            Ok(_) if self.buffer.len() == length => Ok(()),
            Err(error) if error.get_ref().is_some_and(|it| it.is::<lz4_flex::frame::Error>()) => {
                Err(unreadable("its compressed part is corrupt"))
            }
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(unreadable(error)),
            _ => Err(unreadable("it is cut off")),
        }
    }

    /// The next record, however large.
    pub fn record(&mut self) -> Result<Record> {
        self.vetted_record(|_| Ok(()))
    }

    /// The next record. A few bytes of a file can unpack to very many, so a long one is read in
    /// parts, and `vet` has to pass all that has come before four times as much is read.
    pub(crate) fn vetted_record(
        &mut self,
        vet: impl Fn(Prefix<'_>) -> Result<()>,
    ) -> Result<Record> {
        self.buffer.clear();
        self.fill(4)?;
        let length = u32::from_le_bytes(self.buffer[..].try_into().expect("there are four"));
        if length > MAX_BYTES {
            return Err(unreadable("a record is larger than 1 GiB"));
        }
        let length = length as usize;
        self.buffer.clear();
        self.fill(length.min(FIRST_PART))?;
        while self.buffer.len() < length {
            vet(Prefix(&self.buffer))?;
            self.fill(length.min(4 * self.buffer.len()))?;
        }
        let record = postcard::from_bytes(&self.buffer).map_err(unreadable)?;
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

/// The first bytes of a record.
#[derive(Clone, Copy)]
pub(crate) struct Prefix<'b>(&'b [u8]);

impl Prefix<'_> {
    /// How many numbers it has. Each takes at most ten bytes, of which only the last is below 128.
    pub fn numbers(self) -> usize {
        self.0.iter().filter(|&&byte| byte < 128).count().max(self.0.len() / 10)
    }

    /// If it starts a run: the steps that it has whole, as a run, and the bytes after them.
    pub fn run(self) -> Option<(Run, Self)> {
        let ((scale, start, count), mut rest): ((_, _, usize), _) =
            postcard::take_from_bytes(self.0.strip_prefix(&[RUN])?).ok()?;
        let mut steps = Vec::<RunStep>::new();
        while steps.len() < count
            && let Ok((step, after)) = postcard::take_from_bytes(rest)
        {
            steps.push(step);
            rest = after;
        }
        // The delay after a step comes with the next one.
        let wait = steps.pop().map_or(Some(0), |last| last.delay);
        Some((Run { scale, start, steps, wait, cycle: None }, Self(rest)))
    }
}
