//! Named `f32` arrays and their metadata, as one checksummed safetensors file.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sha2::{Digest, Sha256};

use super::metadata::Metadata;

/// The entry of safetensors' `__metadata__` that holds our JSON.
const KEY: &str = "burn-rbm";

pub(super) struct Array {
    pub(super) dims: Vec<usize>,
    /// Little-endian `f32`.
    bytes: Vec<u8>,
}

impl Array {
    pub(super) fn new(dims: &[usize], values: &[f32]) -> Self {
        Self {
            dims: dims.to_vec(),
            bytes: values
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        }
    }

    pub(super) fn values(&self) -> Vec<f32> {
        self.bytes
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect()
    }
}

pub(super) type Arrays = BTreeMap<String, Array>;

/// Fills in the metadata's checksum, whatever it held.
pub(super) fn encode(mut metadata: Metadata, arrays: &Arrays) -> io::Result<Vec<u8>> {
    metadata.checksum.clear();
    metadata.checksum = checksum(&serde_json::to_string(&metadata)?, arrays);
    let entries = HashMap::from([(KEY.to_owned(), serde_json::to_string(&metadata)?)]);
    let views = (arrays.iter())
        .map(|(name, array)| {
            Ok((
                name,
                TensorView::new(Dtype::F32, array.dims.clone(), &array.bytes)?,
            ))
        })
        .collect::<Result<Vec<_>, _>>();
    views
        .and_then(|views| safetensors::serialize(views, Some(entries)))
        .map_err(io::Error::other)
}

/// The error is the reason, for [`Error::ModelFile`](crate::Error::ModelFile).
pub(super) fn decode(bytes: &[u8]) -> Result<(Metadata, Arrays), String> {
    let damaged = |error| format!("it is truncated, damaged or not safetensors ({error})");
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let json = (header
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(KEY)))
    .ok_or("it has no burn-rbm metadata; `rbm import` takes parameters from elsewhere")?;
    let metadata = Metadata::parse(json)?;

    let mut arrays = Arrays::new();
    for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
        if view.dtype() != Dtype::F32 {
            return Err(format!("its tensor {name:?} is {}, not F32", view.dtype()));
        }
        arrays.insert(
            name.to_owned(),
            Array {
                dims: view.shape().to_vec(),
                bytes: view.data().to_vec(),
            },
        );
    }
    if metadata.checksum != checksum(&json.replacen(&metadata.checksum, "", 1), &arrays) {
        return Err("it is damaged: its checksum does not match".to_owned());
    }
    Ok((metadata, arrays))
}

/// SHA-256 of the JSON text with an empty checksum, then of each array in the order of the names:
/// its name, its dimensions as little-endian `u64`, and its bytes.
fn checksum(json: &str, arrays: &Arrays) -> String {
    let mut hash = Sha256::new_with_prefix(json);
    for (name, array) in arrays {
        hash.update(name);
        array
            .dims
            .iter()
            .for_each(|&size| hash.update((size as u64).to_le_bytes()));
        hash.update(&array.bytes);
    }
    format!("sha256:{:x}", hash.finalize())
}

/// Whatever happens, `path` holds either its old content or all of the new.
pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    // A file made by `File::create_new` gets the usual permissions, not a temporary's 0600.
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), |path| {
        std::fs::File::create_new(path)
    })?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
