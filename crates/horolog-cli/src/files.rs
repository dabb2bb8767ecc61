//! Files that the commands write.

use std::fs;
use std::path::{Path, PathBuf};

use horolog::Outcome;

use crate::messages::Failure;

/// Writes `path` whole or not at all. What is no plain file, such as a pipe, is written in place.
pub fn write(path: &Path, text: &str) -> Result<(), Failure> {
    let failure = |cause| Failure::File(path.into(), cause);
    if fs::symlink_metadata(path).is_ok_and(|file| !file.is_file()) {
        return fs::write(path, text).map_err(failure);
    }
    let draft = path.with_added_extension(format!("{}.part", std::process::id()));
    fs::write(&draft, text).and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        let _ = fs::remove_file(&draft);
        failure(cause)
    })
}

/// The file with the evidence for an outcome, or why there is none.
pub type Filed = Result<PathBuf, String>;

/// Where `--evidence` puts its files.
pub struct EvidenceFolder {
    /// For each query, the path of its file.
    paths: Vec<PathBuf>,
    /// The first file that could not be written.
    pub failure: Option<Failure>,
}

impl EvidenceFolder {
    /// Makes the folder, for the queries with these `numbers` on `model`.
    pub fn create(folder: &Path, model: &Path, numbers: &[usize]) -> Result<Self, Failure> {
        fs::create_dir_all(folder).map_err(|cause| Failure::File(folder.into(), cause))?;
        let stem = model.file_stem().unwrap_or_default().display();
        let paths = numbers.iter().map(|number| folder.join(format!("{stem}-{number}.json")));
        Ok(Self { paths: paths.collect(), failure: None })
    }

    pub fn file(&mut self, index: usize, outcome: &Outcome) -> Filed {
        let path = &self.paths[index];
        write(path, &outcome.evidence()?)
            .map_err(|failure| self.failure.get_or_insert(failure).text())?;
        Ok(path.clone())
    }
}
