//! Reading a published array, and checking that it has its published size.

use crate::error::{Result, problem};
use crate::file::DataFile;
use crate::{Dataset, Labels, Orientation, ReadOptions};

pub(super) fn dataset(
    source: &DataFile,
    orientation: Orientation,
    [rows, columns]: [usize; 2],
) -> Result<Dataset> {
    let dataset = source.dataset(&ReadOptions::default().with_orientation(orientation))?;
    check(source, "examples", dataset.matrix().rows(), rows)?;
    check(
        source,
        "values an example",
        dataset.matrix().columns(),
        columns,
    )?;
    Ok(dataset)
}

pub(super) fn labels(source: &DataFile, count: usize) -> Result<Labels> {
    let labels = source.labels(&ReadOptions::default())?;
    check(source, "entries", labels.len(), count)?;
    Ok(labels)
}

fn check(source: &DataFile, things: &str, found: usize, published: usize) -> Result<()> {
    check_size("the published set", source, things, found, published)
}

pub(super) fn check_size(
    set: &str,
    source: &DataFile,
    things: &str,
    found: usize,
    published: usize,
) -> Result<()> {
    if found == published {
        return Ok(());
    }
    Err(problem!(
        "it has {found} {things} where {set} has {published}; replace it with the original file"
    )
    .in_file(source))
}
