//! The envelope that all kinds of evidence share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::pita;

const FORMAT: &str = "horolog-evidence";
/// Rises when the meaning of a file changes. New kinds do not change it.
const VERSION: u64 = 1;

/// Why evidence is not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(pub String);

/// The verdict that evidence stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// The query holds.
    Satisfied,
    /// The query does not hold.
    Violated,
}

/// What backs a claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "proof", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Proof {
    /// A finite run of a polynomial interrupt timed automaton.
    PitaRun(pita::Run),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

/// The keys that say what a file is, and which model it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Envelope {
    #[serde(flatten)]
    header: Header,
    model_sha256: String,
}

/// A claim about a query on a `.pita` model, with its proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(flatten)]
    envelope: Envelope,
    /// The query, as text.
    pub query: String,
    /// The verdict.
    pub verdict: Claim,
    /// The proof.
    #[serde(flatten)]
    pub proof: Proof,
}

/// The hash of a model's text, in which each line ends with one line feed.
fn fingerprint(model: &str) -> String {
    let mut hash = Sha256::new();
    for line in model.lines() {
        hash.update(line);
        hash.update("\n");
    }
    format!("{:x}", hash.finalize())
}

pub(crate) fn damaged(error: impl std::fmt::Display) -> Rejection {
    Rejection(format!("the file is damaged or no evidence: {error}"))
}

/// The JSON value that the bytes start with.
fn first_value<T: DeserializeOwned>(json: &[u8]) -> Result<T, Rejection> {
    T::deserialize(&mut serde_json::Deserializer::from_slice(json)).map_err(damaged)
}

impl Envelope {
    pub fn new(model: &str) -> Self {
        let header = Header { format: FORMAT.into(), version: VERSION };
        Self { header, model_sha256: fingerprint(model) }
    }

    /// Reads a JSON object that has an envelope for the model with this text.
    pub fn open<T: DeserializeOwned>(json: &[u8], model: &str) -> Result<T, Rejection> {
        // The header comes first, since another version may have any shape.
        let Header { format, version } = first_value(json)?;
        if format != FORMAT {
            return Err(Rejection(format!("the file has the format {format:?}, not {FORMAT:?}")));
        }
        if version != VERSION {
            return Err(Rejection(format!(
                "the file has version {version} of the format, and only version {VERSION} is known"
            )));
        }
        let envelope: Self = first_value(json)?;
        if envelope.model_sha256 != fingerprint(model) {
            return Err(Rejection(
                "the evidence is for another model, or the model has been edited since, or its \
                 constants were set to other values"
                    .into(),
            ));
        }
        serde_json::from_slice(json).map_err(damaged)
    }
}

impl Evidence {
    /// Evidence about the model with this text.
    pub fn new(model: &str, query: String, verdict: Claim, proof: Proof) -> Self {
        Self { envelope: Envelope::new(model), query, verdict, proof }
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are strings") + "\n"
    }

    /// Reads a file that is to be about the model with this text. The proof is not yet checked.
    pub fn read(json: &str, model: &str) -> Result<Self, Rejection> {
        Envelope::open(json.as_bytes(), model)
    }
}
