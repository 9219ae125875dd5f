//! Named `f32` arrays and their metadata, as one checksummed safetensors file.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use safetensors::{Dtype, SafeTensors, View};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::state::{Array, Arrays};

/// The entries of safetensors' `__metadata__` that hold our JSON.
pub(super) const MODEL_KEY: &str = "burn-rbm";
pub(super) const CHECKPOINT_KEY: &str = "burn-rbm-checkpoint";
pub(super) const RATINGS_KEY: &str = "burn-rbm-ratings";

/// What messages call a file that is on no disk.
pub(super) const IN_MEMORY: &str = "the file in memory";

pub(super) const MOST_HEADER_BYTES: u64 = 100_000_000;

// Floats are stored as they lie in memory, and safetensors is little-endian.
const _: () = assert!(cfg!(target_endian = "little"));

/// The metadata of one kind of file. It has the keys `version` and `checksum`, before any other.
pub(super) trait Header: Serialize + DeserializeOwned {
    const KEY: &str;
    /// The newest format. Every earlier one stays readable.
    const VERSION: u32;

    fn checksum(&mut self) -> &mut String;
}

/// An array without its values. `safetensors` builds a whole file in memory, where a second copy of
/// a large model may not fit. Given outlines, it builds only the header.
struct Outline<'a>(&'a Array);

impl View for Outline<'_> {
    fn dtype(&self) -> Dtype {
        Dtype::F32
    }

    fn shape(&self) -> &[usize] {
        &self.0.dims
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::default()
    }

    fn data_len(&self) -> usize {
        self.0.bytes.len()
    }
}

/// Fills in the metadata's checksum, whatever it held.
pub(super) fn encode<H: Header>(
    mut metadata: H,
    arrays: &Arrays,
    out: &mut impl Write,
) -> io::Result<()> {
    metadata.checksum().clear();
    *metadata.checksum() = checksum(&serde_json::to_string(&metadata)?, arrays);
    let entries = HashMap::from([(H::KEY.to_owned(), serde_json::to_string(&metadata)?)]);
    let outlines = arrays.iter().map(|(name, array)| (name, Outline(array)));
    let header = safetensors::serialize(outlines, Some(entries)).map_err(io::Error::other)?;
    out.write_all(&header)?;
    // The header lists arrays of one type in the order of their names.
    arrays
        .values()
        .try_for_each(|array| out.write_all(&array.bytes))
}

/// What [`write`] would put in a file.
pub(super) fn bytes(metadata: impl Header, arrays: &Arrays) -> crate::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    encode(metadata, arrays, &mut bytes).map_err(|cause| Error::Write {
        path: IN_MEMORY.into(),
        cause,
    })?;
    Ok(bytes)
}

/// The error is the reason, for [`Error::ModelFile`](crate::Error::ModelFile).
pub(super) fn decode<H: Header>(bytes: &[u8]) -> Result<(H, Arrays), String> {
    let damaged = |error| format!("it is truncated, damaged or not safetensors ({error})");
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let entry = |key| header.metadata().as_ref()?.get(key);
    let json = entry(H::KEY).ok_or(match (entry(MODEL_KEY), entry(CHECKPOINT_KEY)) {
        (Some(_), _) if H::KEY == RATINGS_KEY => "it is no model of ratings",
        (Some(_), _) => "it is a model",
        _ if entry(RATINGS_KEY).is_some() => "it is a model of ratings, which only `rbm predict`, `recommend`, `evaluate` and `transform` take",
        (_, Some(_)) => "it is a checkpoint, which only a resumed run can use",
        _ => "it has no burn-rbm metadata; `rbm import` makes a model of its tensors, each given as FILE:NAME",
    })?;
    let mut metadata: H = parse(json)?;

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
    let stated = metadata.checksum().as_str();
    if stated != checksum(&json.replacen(stated, "", 1), &arrays) {
        return Err("it is damaged: its checksum does not match".to_owned());
    }
    Ok((metadata, arrays))
}

/// Reads the version before the rest, so that a newer file is called newer and not damaged.
fn parse<H: Header>(json: &str) -> Result<H, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let unreadable = |error| format!("its metadata is damaged or from a newer release ({error})");
    let Versioned { version } = serde_json::from_str(json).map_err(unreadable)?;
    if !(1..=H::VERSION).contains(&version) {
        return Err(format!(
            "it has format version {version}, and this release reads up to {}; upgrade burn-rbm",
            H::VERSION
        ));
    }
    serde_json::from_str(json).map_err(unreadable)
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

/// Of a file that does not start as safetensors does, and may be endless, it reads only the start.
pub(super) fn read(path: &Path) -> crate::Result<Vec<u8>> {
    let contents = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(9).read_to_end(&mut bytes)?;
        if let Some((length, b"{")) = bytes.split_first_chunk()
            && u64::from_le_bytes(*length) <= MOST_HEADER_BYTES
        {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    contents().map_err(|cause| Error::Read {
        path: path.to_owned(),
        cause,
    })
}

/// Whatever happens, `path` holds either its old content or all of the new.
pub(super) fn write(path: &Path, metadata: impl Header, arrays: &Arrays) -> crate::Result<()> {
    let replace = || {
        // Resolving links writes through them, where a rename would replace them.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if fs::metadata(&target).is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only, or not an ordinary file"));
        }
        let mut file = AtomicWriteFile::open(target)?;
        encode(metadata, arrays, &mut file)?;
        file.commit()
    };
    replace().map_err(|cause| Error::Write {
        path: path.to_owned(),
        cause,
    })
}
