//! The cases of a benchmark, which a file `cases.jsonl` lists one on each line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Case {
    pub id: String,
    /// What its paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
    pub model: String,
    pub args: Vec<String>,
    /// The verdict of each query; none are checked if this is empty.
    pub expect: Vec<String>,
    pub peer: Option<Peer>,
    /// The peer with a reduction of its own.
    pub reduced_peer: Option<Peer>,
    pub uppaal: Option<Record>,
    /// What UPPAAL took for each query, on some other machine.
    pub uppaal_seconds: Vec<f64>,
}

/// The command that has another checker answer a case.
#[derive(Deserialize)]
pub struct Peer {
    pub tool: String,
    pub args: Vec<String>,
    pub model: String,
}

/// What UPPAAL and TChecker took on one other machine.
#[derive(Deserialize)]
pub struct Record {
    pub seconds: f64,
    pub mb: f64,
    pub tchecker_seconds: Option<f64>,
}

impl Case {
    /// A query about one of our own models, with `size` for its constant `N`.
    pub fn own(name: &str, size: u32, query: &str) -> Self {
        Self {
            id: format!("{name}-{size}"),
            folder: crate::root().join("xtask/models"),
            model: format!("{name}.xta"),
            args: ["-q", query, "--set", &format!("N={size}")].map(String::from).into(),
            ..Self::default()
        }
    }
}

pub fn load(folder: &Path) -> Result<Vec<Case>> {
    let path = folder.join("cases.jsonl");
    let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let cases = serde_json::Deserializer::from_str(&text).into_iter::<Case>();
    cases.map(|case| Ok(Case { folder: folder.into(), ..case? })).collect()
}
