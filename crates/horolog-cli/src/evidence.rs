//! The files that `horolog check --evidence` writes.

use std::fs;
use std::path::{Path, PathBuf};

use horolog::Outcome;

use crate::files::write_with;
use crate::messages::Failure;

/// The file with the evidence for an outcome, or why there is none.
pub type Filed = Result<PathBuf, String>;

/// Where `--evidence` puts its files.
pub struct EvidenceFolder {
    /// For each query, the path of its file.
    pub paths: Vec<PathBuf>,
    /// The first file that could not be written.
    pub failure: Option<Failure>,
}

impl EvidenceFolder {
    /// Makes the folder, for the queries with these `numbers` on `model`.
    pub fn create(folder: &Path, model: &Path, numbers: &[usize]) -> Result<Self, Failure> {
        fs::create_dir_all(folder).map_err(|cause| Failure::File(folder.into(), cause))?;
        let stem = model.file_stem().filter(|&stem| stem != "-");
        let stem = stem.unwrap_or("stdin".as_ref()).display();
        let paths = numbers.iter().map(|number| folder.join(format!("{stem}-{number}.json")));
        Ok(Self { paths: paths.collect(), failure: None })
    }

    pub fn file(&mut self, index: usize, outcome: &Outcome) -> Filed {
        let file = outcome.evidence_file()?;
        let path = self.paths[index].with_extension(file.extension());
        write_with(&path, &|sink| file.write_to(sink))
            .map_err(|failure| self.failure.get_or_insert(failure).text())?;
        Ok(path)
    }
}
