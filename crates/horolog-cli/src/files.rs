//! Files that the commands write: whole or not at all, and never over one that they read.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use same_file::{Handle, is_same_file};

use crate::messages::{Failure, delivered};

/// What the process has read. It is global so that no writer can forget to ask.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Notes that `path` is about to be read, so that [`write`] spares it.
pub fn input(path: &Path) -> &Path {
    INPUTS.lock().expect("no panic while locked").push(path.into());
    path
}

/// Only plain files are compared, since opening a pipe would wait for its other end.
fn is_stream(path: &Path, stream: io::Result<Handle>) -> bool {
    path.is_file() && Handle::from_path(path).is_ok_and(|file| stream.is_ok_and(|s| s == file))
}

/// Fails if `path` is an input under any name, is a folder, or lies in no folder. A command calls
/// this after reading its inputs and before long work, whose result would otherwise be lost.
pub fn check_output(path: &Path) -> Result<(), Failure> {
    let is_same = |input: &PathBuf| {
        input.is_file() && path.is_file() && is_same_file(input, path).unwrap_or(false)
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let reason = if INPUTS.lock().expect("no panic while locked").iter().any(is_same)
        || is_stream(path, Handle::stdin())
    {
        "it is an input of this command"
    } else if path.is_dir() {
        "it is a folder"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    Err(Failure::File(path.into(), io::Error::other(reason)))
}

/// Writes `path` whole or not at all. What is no plain file, such as a pipe, is written in place,
/// and `-` is standard output.
pub fn write(path: &Path, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Failure> {
    write_with(path, &|sink| sink.write_all(text.as_ref()))
}

/// As [`write`], with what `fill` writes.
pub fn write_with(
    path: &Path,
    fill: &dyn Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let create = |path: &Path| fill(&mut fs::File::create(path)?);
    check_output(path)?;
    if path.as_os_str() == "-" || is_stream(path, Handle::stdout()) {
        return delivered(fill(&mut io::stdout()));
    }
    let failure = |cause| Failure::File(path.into(), cause);
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return create(path).map_err(failure);
    }
    // A link stays one, and the file behind it is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = target.with_added_extension(format!("{}.part", std::process::id()));
    create(&draft)
        .and_then(|()| old.map_or(Ok(()), |old| fs::set_permissions(&draft, old.permissions())))
        .and_then(|()| fs::rename(&draft, &target))
        .map_err(|cause| {
            let _ = fs::remove_file(&draft);
            failure(cause)
        })
}
